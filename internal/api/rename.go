package api

import (
	"github.com/gin-gonic/gin"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/rename"
)

// MemberPath names a member of a control plane.
type MemberPath struct {
	// The context's name.
	Cluster string `json:"cluster" validate:"required"`
	// The member's name before the rename.
	Name string `json:"name" validate:"required"`
}

// RenameQuery holds the parameters of a rename and of its rollback.
type RenameQuery struct {
	// Answer with the plan, and write nothing.
	DryRun bool `json:"dryRun"`
	// A rename needs it; a rollback does not.
	Confirm bool `json:"confirm"`
}

func (s *Server) renamer(c *gin.Context, query any) (*rename.Renamer, error) {
	cluster, err := s.clusterOf(c, query)
	if err != nil {
		return nil, err
	}
	return rename.New(c.Request.Context(), cluster, callerOf(c))
}

// getRename shows a rename's steps.
//
//	@ID			getRename
//	@Summary	Show how far a member's rename has come
//	@Tags		karmada
//	@Param		member	path		MemberPath	true	"member"
//	@Success	200		{object}	Reply[rename.Rename]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/karmada/members/{name}/rename [get]
func (s *Server) getRename(c *gin.Context) (any, error) {
	renamer, err := s.renamer(c, &struct{}{})
	if err != nil {
		return nil, err
	}
	return renamer.Status(c.Request.Context(), param(c, "name"))
}

// renameMember plans, starts or resumes a rename.
//
//	@ID				renameMember
//	@Summary		Rename a push-mode member without touching what runs on it
//	@Description	Answers when the rename is done or has stopped, and goes on if the connection closes. Sent again, it resumes.
//	@Tags			karmada
//	@Param			member	path		MemberPath		true	"member"
//	@Param			query	query		RenameQuery		false	"options"
//	@Param			body	body		rename.Request	true	"new name"
//	@Success		200		{object}	Reply[rename.Rename]
//	@Failure		default	{object}	Failure
//	@Security		Bearer
//	@Router			/k8s/cluster/{cluster}/karmada/members/{name}/rename [post]
func (s *Server) renameMember(c *gin.Context) (any, error) {
	var query RenameQuery
	var request rename.Request
	renamer, err := s.renamer(c, &query)
	if err != nil {
		return nil, err
	}
	if err := readBody(c, maxBody, &request); err != nil {
		return nil, err
	}
	if query.DryRun {
		return renamer.Plan(c.Request.Context(), param(c, "name"), request)
	}
	return s.auditRename(c, "rename", request.To, func() (*rename.Rename, error) {
		return renamer.Run(c.Request.Context(), param(c, "name"), request, query.Confirm)
	})
}

// rollBackRename undoes an unfinished rename.
//
//	@ID			rollBackRename
//	@Summary	Roll back a rename that has not passed the point of no return
//	@Tags		karmada
//	@Param		member	path		MemberPath	true	"member"
//	@Param		query	query		RenameQuery	false	"options"
//	@Success	200		{object}	Reply[rename.Rename]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/karmada/members/{name}/rename/rollback [post]
func (s *Server) rollBackRename(c *gin.Context) (any, error) {
	var query RenameQuery
	renamer, err := s.renamer(c, &query)
	if err != nil {
		return nil, err
	}
	rollBack := func() (*rename.Rename, error) {
		return renamer.Rollback(c.Request.Context(), param(c, "name"), query.DryRun)
	}
	if query.DryRun {
		return rollBack()
	}
	return s.auditRename(c, "roll back the rename", param(c, "name"), rollBack)
}

// auditRename logs the request before it runs too: Berth may not live to see its end.
func (s *Server) auditRename(c *gin.Context, summary, to string, do func() (*rename.Rename, error)) (outcome *rename.Rename, err error) {
	cut := func(text string) string { return i18n.Truncate(text, i18n.MaxName) }
	caller, name := callerOf(c), cut(param(c, "name"))
	log := s.Editor.Audit.With(caller.AuditAttr(), "cluster", cut(param(c, "cluster")), "group", "cluster.karmada.io", "kind", "Cluster",
		"name", name, "summary", cut(summary), "before", gin.H{"metadata.name": name}, "after", gin.H{"metadata.name": cut(to)})
	if err = s.Editor.RefuseIfReadOnly(); err == nil {
		log.Info("audit", "outcome", "requested")
		outcome, err = do()
	}
	if err == nil {
		log.Info("audit", "outcome", outcome.State)
		return outcome, nil
	}
	refusal, state := problem.From(err), "refused"
	if progress, ok := refusal.Data.(*rename.Rename); ok && refusal.Reason != problem.NeedsConfirmation && progress.State == rename.Stopped {
		state = string(rename.Stopped)
	}
	log.Info("audit", "outcome", state, "reason", refusal.Reason, "error", err.Error())
	return nil, err
}
