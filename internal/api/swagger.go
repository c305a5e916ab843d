package api

import (
	"net/http"

	"github.com/gin-gonic/gin"
	swaggerfiles "github.com/swaggo/files"
	ginswagger "github.com/swaggo/gin-swagger"

	"berth/docs/swagger"
)

// swaggerFiles serves the API's description, and Swagger UI on top of it.
func swaggerFiles(basePath string) gin.HandlerFunc {
	document := swagger.Document(basePath)
	pages := ginswagger.WrapHandler(swaggerfiles.NewHandler())
	return func(c *gin.Context) {
		switch c.Param("file") {
		case "/doc.json":
			send(c, http.StatusOK, document)
		case "/":
			c.Redirect(http.StatusFound, "index.html")
		default:
			pages(c)
		}
	}
}
