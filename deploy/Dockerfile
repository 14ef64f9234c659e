# The image of the operator and its Jobs. Operator SDK projects can use it as their base. From the root of the checkout:
#   docker build -f deploy/Dockerfile -t REGISTRY/rolecall:TAG .
# BASE needs a shell, and Python 3.11 to 3.13 with pip, under /usr/local.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
COPY . /source
# Helm comes from conda-forge, through the sandbox's download code.
RUN python3 -m pip install --prefix /out --ignore-installed --no-cache-dir --no-compile --no-warn-script-location \
        --constraint /source/constraints.txt /source \
    && cd /out/lib/python3*/site-packages \
    && python3 -c "from pathlib import Path; from shutil import copy; from rolecall_sandbox.packages import cache, tools; \
copy(tools.HELM.unpack(cache.Cache(Path('/tmp/cache'), print)) / 'usr/local/bin/helm', '/out/bin')" \
    && PIP_NO_CACHE_DIR=1 python3 -m rolecall install-sdk-ansible
# Remove what the operator never runs: the collections that no bundled role uses, ansible-test, the drill, and the sandbox
# and molecule with the libraries that only they need. Keep operator/rolecall_sandbox/packages/installed.py the same.
RUN cd /out/lib/python3*/site-packages \
    && find ansible_collections -mindepth 1 -maxdepth 1 ! -name community ! -name kubernetes ! -name rolecall -exec rm -r {} + \
    && find ansible_collections/community -mindepth 1 -maxdepth 1 ! -name mysql -exec rm -r {} + \
    && rm -r ansible_test rolecall_tools/drill rolecall_sandbox rattler py_rattler-* \
        ansible_collections/rolecall/ops/molecule molecule* ansible_compat* bracex* enrich* jsonschema* pluggy* \
        referencing* rpds* subprocess_tee* wcmatch* \
    && rm /out/bin/molecule /out/bin/jsonschema \
    && (python3 -m compileall -qq -f -j0 --invalidation-mode unchecked-hash . || true)

FROM ${BASE}
COPY --from=build /out /usr/local
COPY deploy/image /
# Operator SDK's image has curl, and projects' Dockerfiles fetch kubectl and helm with it.
RUN ln -s dnf /usr/local/bin/microdnf && ln -s dnf /usr/local/bin/yum \
    && (! command -v apt-get || (dnf install ca-certificates curl && dnf clean all)) \
    && echo 'ansible:x:1001:0::/opt/ansible:/bin/sh' >> /etc/passwd \
    && mkdir -p /opt/ansible/.ansible/tmp && chown -R 1001:0 /opt/ansible && chmod -R ug+rwx /opt/ansible
ENV HOME=/opt/ansible USER_NAME=ansible USER_UID=1001 LANG=C.UTF-8
WORKDIR /opt/ansible
USER 1001
ENTRYPOINT ["/tini", "--", "/usr/local/bin/ansible-operator", "run", "--watches-file=./watches.yaml"]
