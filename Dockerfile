ARG GO_IMAGE=golang:1.26

# The UI is committed in web/dist, so Go alone builds everything, for any target, without emulation.
FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w ${VERSION:+-X berth/internal/cli.Version=$VERSION}" -o /berth . && mkdir /state

# With BERTH_JWT_SECRET set, Berth writes only to its volume, so the root can be mounted read-only.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /berth /usr/local/bin/berth
COPY --from=build --chown=65532:65532 /state /var/lib/berth
VOLUME /var/lib/berth
ENV PATH=/usr/local/bin XDG_STATE_HOME=/var/lib
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/berth"]
CMD ["serve", "--listen=:8080"]
