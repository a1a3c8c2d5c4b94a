"""Short-lived certificates, made by the openssl program. Each function returns the paths (certificate, key)."""

from .tools import run


def self_signed(folder, name):
    return _make(folder, name, f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1")


def client_certificate(cluster, folder, user, group):
    return _make(folder, user, f"/O={group}/CN={user}", "-CA", cluster.ca_file, "-CAkey", cluster.folder / "ca.key",
                 "-addext", "basicConstraints=CA:FALSE", "-addext", "extendedKeyUsage=clientAuth")


def _make(folder, name, subject, *options):
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "1",
        "-subj", subject, "-keyout", key, "-out", certificate, *options)
    return certificate, key
