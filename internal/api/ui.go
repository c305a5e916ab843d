package api

import (
	"crypto/rand"
	"html"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-contrib/gzip"
	"github.com/gin-gonic/gin"

	"berth/web"
)

// pagePolicy lets the page load and call nothing but Berth. The component library writes its
// theme into style elements, which carry the nonce.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-NONCE'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; base-uri 'self'; form-action 'none'; frame-ancestors 'none'"

// notPages are the first segments of the paths that are not the UI's, where a wrong one must be an error.
var notPages = []string{"k8s", "auth", "swagger", "assets", "healthz", "readyz", "metrics"}

func (s *Server) assetRoutes(root *gin.RouterGroup) {
	compress := gzip.Gzip(gzip.DefaultCompression, gzip.WithExcludedExtensions([]string{".woff2"}))
	root.Match([]string{http.MethodGet, http.MethodHead}, "/assets/:file", compress, s.serveAsset)
}

func (s *Server) serveAsset(c *gin.Context) {
	name := "dist/assets/" + c.Param("file")
	if _, err := fs.Stat(web.Dist, name); err != nil {
		s.noRoute(c)
		return
	}
	c.Header("Cache-Control", "public, max-age=31536000, immutable")
	c.Header("X-Content-Type-Options", "nosniff")
	http.ServeFileFS(c.Writer, c.Request, web.Dist, name)
}

// servePage answers every address of the UI with its one page, so that a deep link survives a reload.
func (s *Server) servePage(c *gin.Context) {
	basePath := s.Config.Current().BasePath
	rest, under := strings.CutPrefix(c.Request.URL.Path+"/", basePath+"/")
	first, _, _ := strings.Cut(rest, "/")
	if reads := c.Request.Method == http.MethodGet || c.Request.Method == http.MethodHead; !reads || !under || slices.Contains(notPages, first) {
		return
	}
	nonce := rand.Text()
	page := strings.NewReplacer(
		`<base href="/"`, `<base href="`+html.EscapeString(basePath)+`/"`,
		`name="style-nonce" content=""`, `name="style-nonce" content="`+nonce+`"`,
	).Replace(web.Page)
	c.Header("Content-Security-Policy", strings.Replace(pagePolicy, "NONCE", nonce, 1))
	c.Header("Cache-Control", "no-store")
	c.Header("Referrer-Policy", "no-referrer")
	c.Header("X-Content-Type-Options", "nosniff")
	c.Data(http.StatusOK, "text/html; charset=utf-8", []byte(page))
	c.Abort()
}
