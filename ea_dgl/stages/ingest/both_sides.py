"""Checks that need both graphs: one may lack a class or an attribute, but not both."""

from ea_dgl.cache.artifact import Summary
from ea_dgl.common.errors import InputError, unknown_name


def check_wanted_names(left: Summary, right: Summary) -> None:
    for name in sorted({*left["missing_types"]} & {*right["missing_types"]}):
        if classes := {*left["classes"], *right["classes"]}:
            raise unknown_name("class", name, classes)
        raise InputError(f"Unknown class '{name}': neither graph gives its entities a type.")
    for name in sorted({*left["missing_name_attributes"]} & {*right["missing_name_attributes"]}):
        raise InputError(f"Bad setting name_attribute: neither graph has the attribute '{name}'.")
