"""The decorator that makes a function one of our flows."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from prefect import Flow, flow, get_run_logger
from prefect.logging import get_logger
from pydantic import Field, WrapValidator
from pydantic.fields import FieldInfo

from ea_dgl.common.errors import InputError
from ea_dgl.flows.faults import ending_plainly, is_worth_logging, needs_the_user
from ea_dgl.flows.leftovers import FLOW_PREFIX, end_interrupted_tasks


def define_flow[**Arguments, Value](function: Callable[Arguments, Value]) -> Flow[Arguments, Value]:
    """The function `align` becomes the flow `ea-dgl-align`."""
    get_logger("flow_runs").addFilter(is_worth_logging)
    signature = inspect.signature(function)

    @wraps(function)
    def body(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        end_interrupted_tasks()
        try:
            _check_given(signature.bind(*args, **kwargs).arguments)
            return function(*args, **kwargs)
        except Exception as error:
            if needs_the_user(error):
                get_run_logger().error("%s", error)
            raise

    parameters = [_may_be_missing(each) for each in signature.parameters.values()]
    body.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    name = FLOW_PREFIX + function.__name__
    return flow(name=name, persist_result=False, on_crashed=[_end_tasks])(ending_plainly(body))


def _may_be_missing(parameter: inspect.Parameter) -> inspect.Parameter:
    """A schedule's runs pass no form, and Prefect crashes on a parameter that has no value.

    `Field()` stands in for the value, and leaves the parameter required in the form.
    """
    if parameter.default is not parameter.empty:
        return parameter
    unchecked = WrapValidator(
        lambda value, check: value if isinstance(value, FieldInfo) else check(value)
    )
    return parameter.replace(default=Field(), annotation=Annotated[parameter.annotation, unchecked])


def _check_given(arguments: dict[str, Any]) -> None:
    if missing := [f"`{name}`" for name, one in arguments.items() if isinstance(one, FieldInfo)]:
        raise InputError(
            f"This run has no {' and no '.join(missing)}. "
            "Edit the parameters of its deployment, or of its schedule."
        )


def _end_tasks(flow: object, flow_run: object, state: object) -> None:
    end_interrupted_tasks()
