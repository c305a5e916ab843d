package api

import (
	"net/http"

	"github.com/gin-gonic/gin"
	swaggerfiles "github.com/swaggo/files/v2"

	"berth/docs/swagger"
)

// swaggerSetup takes the place of Swagger UI's own, which shows an example and asks a public validator.
const swaggerSetup = `window.onload = () => SwaggerUIBundle({url: "doc.json", dom_id: "#swagger-ui", deepLinking: true, validatorUrl: null})`

// swaggerFiles serves the API's description, and Swagger UI on top of it.
func swaggerFiles(basePath string) gin.HandlerFunc {
	document := swagger.Document(basePath)
	return func(c *gin.Context) {
		switch file := c.Param("file"); file {
		case "/doc.json":
			send(c, http.StatusOK, document)
		case "/swagger-initializer.js":
			sendAs(c, http.StatusOK, []string{"text/javascript; charset=utf-8"}, []byte(swaggerSetup))
		case "/":
			c.Redirect(http.StatusFound, "index.html")
		case "/index.html": // net/http would redirect it to "/"
			c.FileFromFS("/", http.FS(swaggerfiles.FS))
		default:
			c.FileFromFS(file, http.FS(swaggerfiles.FS))
		}
	}
}
