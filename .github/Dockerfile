# The image for a CronJob: the binary and the C library, with no shell. The context is an unpacked release archive.
FROM debian:stable-slim AS files
COPY kops-priority /kops-priority
RUN mkdir /image && cp --parents --dereference /kops-priority $(ldd /kops-priority | grep -o '/[^ ]*') /image

FROM scratch
COPY --from=files /image /
USER 65534:65534
ENTRYPOINT ["/kops-priority"]
