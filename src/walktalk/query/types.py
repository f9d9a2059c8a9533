"""A query as its author writes it: JSON with no joins, which names things and reaches the rest by paths.

These models check a query's shape only. `check.py` checks it against a graph. The descriptions are part of the JSON
Schema, which is what an LLM agent reads.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    model_validator,
)

AGGREGATES = ("count", "sum", "average", "minimum", "maximum")
ARITHMETIC = ("add", "subtract", "multiply", "divide")
COMPARISONS = (
    *("is", "is_not", "one_of", "above", "below", "at_least", "at_most", "between"),
    *("contains", "starts_with", "ends_with", "has"),
)
QUALIFIER = "@"  # before a step's name: a qualifier of the fact just followed

# Pydantic puts a union's tags in an error's location. These are not fields, so `parse.py` leaves them out.
OBJECT, SCALAR = "<object>", "<scalar>"


def _object_or_scalar(given: Any) -> str:
    return OBJECT if isinstance(given, dict | BaseModel) else SCALAR


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) or given is None else [given]


def _one_or_more(item: Any) -> BeforeValidator:
    """Lets a list of one be written without its brackets."""
    return BeforeValidator(_listed, json_schema_input_type=item | list[item] | None)


Constant = bool | int | Annotated[float, Field(allow_inf_nan=False)] | str
Operand = Annotated[
    Annotated[Constant, Tag(SCALAR)] | Annotated["Value", Tag(OBJECT)], Discriminator(_object_or_scalar)
]
Path = list[Annotated[Annotated[str, Tag(SCALAR)] | Annotated["Step", Tag(OBJECT)], Discriminator(_object_or_scalar)]]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, serialize_by_alias=True)

    def given(self, *names: str) -> dict[str, Any]:
        """Those of these fields that are filled, by their names in JSON."""
        fields = {name: getattr(self, f"{name}_" if name in ("is", "not") else name) for name in names}
        return {name: value for name, value in fields.items() if value is not None}

    def to_json(self) -> dict[str, Any]:
        """Plain JSON values, without the fields that have their defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)


class Step(_Part):
    """One step of a path, where the relation's name alone does not say enough."""

    relation: str = Field(description='A relation. "~name" follows it backwards.')
    repeat: bool = Field(default=False, description="Follow the relation once or more often, as far as it goes.")
    of: str | None = Field(default=None, description="Keep only things of this type.")
    where: "Condition | None" = Field(
        default=None, description="Keep only things that meet this. All its parts are about the same related thing."
    )


class Value(_Part):
    """Something to show, compare, group or order by: a path, arithmetic, a sub-query, or an aggregate of one."""

    path: Path | None = Field(
        default=None,
        description='Relations to follow. [] is the thing itself, "~name" goes backwards, and "@name" is a '
        "qualifier of the fact just followed.",
    )
    add: list[Operand] | None = Field(default=None, min_length=2)
    subtract: list[Operand] | None = Field(default=None, min_length=2)
    multiply: list[Operand] | None = Field(default=None, min_length=2)
    divide: list[Operand] | None = Field(default=None, min_length=2)
    query: "Query | None" = Field(default=None, description="A sub-query that shows one column.")
    value: "Value | None" = Field(default=None, description="What to aggregate, where that is itself an aggregate.")
    part: Literal["year", "month", "day", "age"] | None = Field(
        default=None, description='Of a date, as a number. "age" is the whole years since.'
    )
    aggregate: Literal["count", "sum", "average", "minimum", "maximum"] | None = Field(
        default=None,
        description='Across the rows, or with "over" for each row. "count" counts different things or values.',
    )
    over: Path | None = Field(
        default=None, min_length=1, description="Aggregate for each row, across the things that this path reaches."
    )
    where: "Condition | None" = Field(default=None, description="Aggregate only the things that meet this.")

    def sources(self) -> dict[str, Any]:
        return self.given("path", *ARITHMETIC, "query", "value")

    def _check_value(self) -> None:
        sources = self.sources()
        if len(sources) > 1:
            raise ValueError(f"give only one of {', '.join(sources)}")
        if not sources and self.aggregate != "count":
            raise ValueError(f"give one of path, {', '.join(ARITHMETIC)}, query")
        if self.aggregate is None and self.where is not None:
            raise ValueError('where needs an aggregate; to filter a path, write its step as {"relation", "where"}')
        if self.aggregate is None and self.over is not None:
            raise ValueError("over needs an aggregate")

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        self._check_value()
        return self


class Order(Value):
    """A value to sort by. Missing values come last."""

    descending: bool = False


class Condition(Value):
    """A value and one comparison, or else all, any or not. Of several values, one that compares so is enough."""

    all: "list[Condition] | None" = Field(default=None, min_length=1)
    any: "list[Condition] | None" = Field(default=None, min_length=1)
    not_: "Condition | None" = Field(default=None, alias="not")
    is_: Operand | None = Field(
        default=None, alias="is", description="An entity's id or name, a constant, or any value of a sub-query."
    )
    is_not: Operand | None = Field(default=None, description="None of the values is this.")
    one_of: list[Constant] | None = Field(default=None, min_length=1)
    above: Operand | None = None
    below: Operand | None = None
    at_least: Operand | None = None
    at_most: Operand | None = None
    between: list[Operand] | None = Field(
        default=None, min_length=2, max_length=2, description="Both ends are included."
    )
    contains: str | None = None
    starts_with: str | None = None
    ends_with: str | None = None
    has: bool | None = Field(default=None, description="Whether there is any value.")

    def _check_value(self) -> None:
        tests = self.given("all", "any", "not", *COMPARISONS)
        if not tests:
            raise ValueError(f'give one of all, any, not, {", ".join(COMPARISONS)}; for null, write "has": false')
        if len(tests) > 1:
            raise ValueError(f'give only one of {", ".join(tests)}; join conditions with "all"')
        if tests.keys() <= set(COMPARISONS):
            super()._check_value()
        elif extra := self.given(*Value.model_fields):
            raise ValueError(f"{', '.join(extra)} cannot stand beside {', '.join(tests)}")


class Query(_Part):
    """Things, filtered; then columns of them, or aggregates, or a yes or no."""

    of: str | None = Field(default=None, description="The type of the things asked about.")
    entities: Annotated[list[str] | None, _one_or_more(str)] = Field(
        default=None, min_length=1, description="Start from these, by id or by name."
    )
    path: Path | None = Field(default=None, description="Ask about the things that this reaches from the entities.")
    where: Condition | None = None
    group: Annotated[list[Value] | None, _one_or_more(Value)] = Field(default=None, min_length=1)
    having: Condition | None = Field(default=None, description="Keep only the groups that meet this.")
    show: Annotated[list[Value] | None, _one_or_more(Value)] = Field(
        default=None, min_length=1, description="The columns. By default the things, or each group with its count."
    )
    distinct: bool = Field(default=False, description="Leave out repeated rows.")
    order: Annotated[list[Order] | None, _one_or_more(Order)] = Field(default=None, min_length=1)
    limit: int | None = Field(default=None, ge=1, le=10**9)
    offset: int = Field(default=0, ge=0, le=10**9, description="Skip this many first.")
    ties: bool = Field(default=True, description="Keep whatever ties with the first or last within the limit.")
    ask: Condition | None = Field(
        default=None, description="Answer yes, no or unknown: does any of the things meet this?"
    )
    at: str | None = Field(
        default=None, description='"now" or a date: leave out facts that had ended by then, or not begun.'
    )

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        if self.path and self.entities is None:
            raise ValueError("path needs entities to start from")
        if self.having is not None and self.group is None:
            raise ValueError("having needs group")
        if self.ask is not None and (extra := self.given("group", "show", "order", "limit")):
            raise ValueError(f"{', '.join(extra)} cannot stand beside ask")
        return self


for _model in (Step, Value, Order, Condition, Query):
    _model.model_rebuild()
