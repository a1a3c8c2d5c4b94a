"""The custom kinds of the random releases."""

from harness import objects
from harness.edits import Put, edited

GATEWAY_API = "gateway.networking.k8s.io"
OPERATOR_API = "operator.example"
# The stand-in makes a claim for each Database, and puts a finalizer on each Bucket. A Monitor gets nothing.
CUSTOM_KINDS = {"Gateway": GATEWAY_API, "HTTPRoute": GATEWAY_API,
                "Database": OPERATOR_API, "Bucket": OPERATOR_API, "Monitor": OPERATOR_API}
FREE_FORM = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def custom(kind, name, **spec):
    return objects.resource(f"{CUSTOM_KINDS[kind]}/v1", kind, name, spec=spec)


def definition(kind):
    group, plural = CUSTOM_KINDS[kind], f"{kind.lower()}s"
    return edited(objects.widget_definition(group), Put("metadata.name", f"{plural}.{group}"),
                  Put('metadata.annotations["api-approved.kubernetes.io"]', "unapproved, only for tests"),
                  Put("spec.names", {"kind": kind, "plural": plural}),
                  Put("spec.versions[name=v1].schema.openAPIV3Schema.properties.spec", FREE_FORM))
