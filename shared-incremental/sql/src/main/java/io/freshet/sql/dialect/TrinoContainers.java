package io.freshet.sql.dialect;

import static io.freshet.sql.dialect.Parameter.ANY;
import static io.freshet.sql.dialect.Parameter.ARRAY;
import static io.freshet.sql.dialect.Parameter.MAP;
import static io.freshet.sql.dialect.Parameter.TEXT;
import static io.freshet.sql.dialect.Parameter.WHOLE;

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
        functions.add("array_position", this::position, ARRAY, ANY);
    }

    private Term requiredValue(List<Term> operands) {
        Term value = CommonForms.lookUp(operands, conversions);
        Term present = CommonForms.contains(
                List.of(CommonForms.members("map.keys", 0, operands.get(0)), operands.get(1)), conversions);
        return Terms.when(Terms.call("map.require_key", Type.BOOLEAN, present), value);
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
