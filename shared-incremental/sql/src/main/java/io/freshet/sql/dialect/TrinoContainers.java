package io.freshet.sql.dialect;

import static io.freshet.sql.dialect.Parameter.ANY;
import static io.freshet.sql.dialect.Parameter.ARRAY;
import static io.freshet.sql.dialect.Parameter.MAP;
import static io.freshet.sql.dialect.Parameter.TEXT;
import static io.freshet.sql.dialect.Parameter.WHOLE;

import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.util.List;

/** Trino's functions of arrays and maps. */
final class TrinoContainers {
    private final Conversions conversions;

    TrinoContainers(Conversions conversions) {
        this.conversions = conversions;
    }

    void addTo(FunctionTable operators, FunctionTable functions) {
        operators.add(
                "element",
                operands -> CommonForms.element("array.required_element", operands.get(0), operands.get(1)),
                ARRAY,
                WHOLE);
        operators.add("element", this::requiredValue, MAP, ANY);
        functions.add("cardinality", FunctionTable.plainBigint("cardinality"), ARRAY);
        functions.add("cardinality", FunctionTable.plainBigint("cardinality"), MAP);
        functions.add(
                "element_at",
                arguments -> CommonForms.element("array.element_at", arguments.get(0), arguments.get(1)),
                ARRAY,
                WHOLE);
        functions.add("element_at", arguments -> CommonForms.lookUp(arguments, conversions), MAP, ANY);
        functions.add("contains", arguments -> CommonForms.contains(arguments, conversions), ARRAY, ANY);
        functions.add("array_join", CommonForms::join, ARRAY, TEXT);
        functions.add("array_join", CommonForms::join, ARRAY, TEXT, TEXT);
        functions.add(
                "slice",
                arguments -> Terms.call("array.slice", arguments.get(0).type(), arguments)
                        .with(arguments.get(0).detail()),
                ARRAY,
                WHOLE,
                WHOLE);
        functions.add("array_sort", arguments -> CommonForms.rearranged("array.sort", arguments.get(0)), ARRAY);
        functions.add("array_distinct", arguments -> CommonForms.rearranged("array.distinct", arguments.get(0)), ARRAY);
        functions.add("array_min", arguments -> end(arguments, 1), ARRAY);
        functions.add("array_max", arguments -> end(arguments, -1), ARRAY);
        operators.add("||", this::concatenated, ARRAY, ANY);
        operators.add("||", this::concatenated, ANY, ARRAY);
        functions.addRepeating("concat", this::concatenated, ARRAY, ANY);
        functions.add("concat", this::concatenated, ANY, ARRAY);
        functions.add(
                "array_union",
                arguments -> CommonForms.rearranged("array.distinct", concatenated(arguments)),
                ARRAY,
                ARRAY);
        functions.add("array_remove", this::without, ARRAY, ANY);
        functions.add(
                "reverse",
                arguments -> Terms.plain("array_reverse", arguments)
                        .with(arguments.get(0).detail()),
                ARRAY);
        functions.add(
                "trim_array",
                arguments -> Terms.plain("trim_array", arguments)
                        .with(arguments.get(0).detail()),
                ARRAY,
                WHOLE);
        functions.add("sequence", FunctionTable.variant("trino.sequence", Type.array(Type.BIGINT)), WHOLE, WHOLE);
        functions.add(
                "sequence", FunctionTable.variant("trino.sequence", Type.array(Type.BIGINT)), WHOLE, WHOLE, WHOLE);
        functions.add(
                "sequence",
                FunctionTable.variant("trino.sequence", Type.array(Type.DATE)),
                Parameter.DATE,
                Parameter.DATE);
        functions.add("map", TrinoContainers::map, ARRAY, ARRAY);
        functions.add(
                "map_concat",
                arguments -> Terms.plain("map_cat", conversions.unify("map_concat", arguments))
                        .with(Detail.common(arguments)),
                MAP,
                MAP);
        functions.add("array_position", this::position, ARRAY, ANY);
    }

    private Term requiredValue(List<Term> operands) {
        Term value = CommonForms.lookUp(operands, conversions);
        Term present = CommonForms.contains(
                List.of(CommonForms.members("map.keys", 0, operands.get(0)), operands.get(1)), conversions);
        return requiring(present, "the map has no such key", value);
    }

    /** Joins arrays and single elements, giving NULL if any is. */
    private Term concatenated(List<Term> parts) {
        if (parts.stream()
                .anyMatch(part -> part.untyped()
                        || (part.kind() == Kind.ARRAY && part.type().element().kind() == Kind.ARRAY))) {
            throw Terms.unsupported("concat", parts);
        }
        List<Term> arrays = conversions.unify(
                "concat",
                parts.stream()
                        .map(part -> part.kind() == Kind.ARRAY
                                ? part
                                : Terms.plain("array", part).with(part.detail()))
                        .toList());
        Term all = arrays.stream()
                .reduce((left, right) -> Terms.plain("array_cat", left, right))
                .orElseThrow();
        return Terms.unlessAnyIsNull(parts, all.with(Detail.common(arrays)));
    }

    private Term without(List<Term> arguments) {
        Expression.Call search =
                (Expression.Call) CommonForms.contains(arguments, conversions).expression();
        return Terms.unlessAnyIsNull(
                arguments,
                Term.of(Functions.call("array_remove", search.arguments()))
                        .with(arguments.get(0).detail()));
    }

    private static Term map(List<Term> arrays) {
        if (!arrays.get(0).detail().equals(Detail.STORED)
                || Terms.holds(arrays.get(0).type(), Type::isFloating)) {
            throw Terms.unsupported("map", arrays);
        }
        Term map = Terms.plain("map_from_key_values", arrays).with(arrays.get(1).detail());
        return requiring(
                Terms.plain("=", Terms.plain("cardinality", map), Terms.plain("cardinality", arrays.get(0))),
                "a map's keys must differ",
                map);
    }

    /** A value that fails where a condition is false. */
    private static Term requiring(Term condition, String reason, Term value) {
        return Terms.when(Terms.call("trino.require", Type.BOOLEAN, condition, Terms.text(reason)), value);
    }

    private Term position(List<Term> arguments) {
        Expression.Call search =
                (Expression.Call) CommonForms.contains(arguments, conversions).expression();
        if (search.arguments().get(1).type().kind() == Kind.VARBINARY) {
            throw Terms.unsupported("array_position", arguments);
        }
        return Term.of(new Expression.Call("array.position", search.arguments(), Type.BIGINT));
    }

    /** The least or greatest element, which is NULL if any is. */
    private static Term end(List<Term> arguments, int position) {
        Term sorted = CommonForms.rearranged("array.sort", arguments.get(0));
        return Terms.when(
                Terms.plain("is_not_null", CommonForms.element("array.element_at", sorted, Terms.whole(-1))),
                CommonForms.element("array.element_at", sorted, Terms.whole(position)));
    }
}
