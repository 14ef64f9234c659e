# The operator, which is also what its Jobs run. From the root of the checkout:
#   docker build -f deploy/Dockerfile -t REGISTRY/rolecall:TAG .
# BASE needs a shell, and Python 3.11 to 3.13 with pip.
ARG BASE=docker.io/library/python:3.13-slim

FROM ${BASE} AS build
COPY . /source
# Of the hundred collections that come with `ansible`, the roles use one. rattler is only for the sandbox.
RUN python3 -m venv --without-pip /opt/rolecall \
    && python3 -m pip --python /opt/rolecall/bin/python install --no-cache-dir --no-compile \
        --constraint /source/constraints.txt /source \
    && cd /opt/rolecall/lib/python3*/site-packages \
    && find ansible_collections -mindepth 1 -maxdepth 1 ! -name kubernetes ! -name rolecall -exec rm -r {} + \
    && rm -r ansible_test rattler py_rattler-* \
    && (/opt/rolecall/bin/python -m compileall -qq -j0 --invalidation-mode unchecked-hash . || true)

FROM ${BASE}
COPY --from=build /opt/rolecall /opt/rolecall
RUN echo 'ansible:x:1001:0::/opt/ansible:/bin/sh' >> /etc/passwd && mkdir -m 775 /opt/ansible
ENV PATH=/opt/rolecall/bin:/usr/local/bin:/usr/bin:/bin HOME=/opt/ansible LANG=C.UTF-8
WORKDIR /opt/ansible
USER 1001
ENTRYPOINT ["rolecall"]
CMD ["run"]
