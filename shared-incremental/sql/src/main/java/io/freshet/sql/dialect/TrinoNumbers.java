package io.freshet.sql.dialect;

import static io.freshet.sql.dialect.Parameter.DECIMAL;
import static io.freshet.sql.dialect.Parameter.DOUBLE;
import static io.freshet.sql.dialect.Parameter.FLOATING;
import static io.freshet.sql.dialect.Parameter.INTEGER;
import static io.freshet.sql.dialect.Parameter.NUMBER;
import static io.freshet.sql.dialect.Parameter.WHOLE;

import io.freshet.engine.type.Type;
import io.freshet.engine.value.Integers;
import java.util.List;

/** Trino's mathematical functions. */
final class TrinoNumbers {
    private TrinoNumbers() {}

    static void addTo(FunctionTable table) {
        table.add("abs", FunctionTable.plain("abs"), NUMBER);
        table.add("sign", sameType("ieee.sign"), FLOATING);
        table.add("sign", FunctionTable.plain("sign"), NUMBER);
        addRounding(table);
        table.add("ln", FunctionTable.variant("ieee.ln", Type.DOUBLE), DOUBLE);
        table.add("log10", FunctionTable.variant("ieee.log10", Type.DOUBLE), DOUBLE);
        table.add("log2", arguments -> logarithm(Terms.floating(2), arguments.get(0)), DOUBLE);
        table.add("log", arguments -> logarithm(arguments.get(0), arguments.get(1)), DOUBLE, DOUBLE);
        table.add("atan2", FunctionTable.variant("ieee.atan2", Type.DOUBLE), DOUBLE, DOUBLE);
        table.add(
                "width_bucket",
                FunctionTable.variant("trino.width_bucket", Type.BIGINT),
                DOUBLE,
                DOUBLE,
                DOUBLE,
                WHOLE);
        Term infinity = Terms.floating(Double.POSITIVE_INFINITY);
        table.add("nan", arguments -> Terms.floating(Double.NaN));
        table.add("infinity", arguments -> infinity);
        table.add("is_nan", arguments -> Terms.plain("=", arguments.get(0), Terms.floating(Double.NaN)), DOUBLE);
        table.add("is_finite", arguments -> Terms.plain("<", Terms.plain("abs", arguments), infinity), DOUBLE);
        table.add("is_infinite", arguments -> Terms.plain("=", Terms.plain("abs", arguments), infinity), DOUBLE);
        for (String operation : List.of("and", "or", "xor")) {
            table.add("bitwise_" + operation, FunctionTable.variant("bits." + operation, Type.BIGINT), WHOLE, WHOLE);
        }
        table.add(
                "bitwise_not",
                arguments -> Terms.call("bits.xor", Type.BIGINT, arguments.get(0), Terms.whole(-1)),
                WHOLE);
    }

    static Term logarithm(Term base, Term value) {
        return Terms.call(
                "ieee./",
                Type.DOUBLE,
                Terms.call("ieee.ln", Type.DOUBLE, value),
                Terms.call("ieee.ln", Type.DOUBLE, base));
    }

    private static void addRounding(FunctionTable table) {
        table.add("floor", sameType("ieee.floor"), FLOATING);
        table.add("ceil ceiling", sameType("ieee.ceil"), FLOATING);
        table.add("truncate", sameType("ieee.truncate"), FLOATING);
        table.add("round", arguments -> round(arguments.get(0), Terms.whole(0)), FLOATING);
        table.add("round", arguments -> round(arguments.get(0), arguments.get(1)), FLOATING, WHOLE);
        table.add("floor ceil ceiling round", arguments -> arguments.get(0), INTEGER);
        table.add(
                "truncate",
                arguments -> Terms.plainCast(
                        arguments.get(0), Integers.asDecimal(arguments.get(0).type())),
                INTEGER);
        table.add("round", sameType("trino.round_whole"), INTEGER, WHOLE);
        for (String name : List.of("floor", "ceil", "ceiling", "round")) {
            table.add(name, FunctionTable.plain(name), DECIMAL);
        }
        table.add(
                "truncate",
                arguments -> {
                    Type type = arguments.get(0).type();
                    return Terms.call(
                            "trunc", Type.decimal(Math.max(1, type.precision() - type.scale()), 0), arguments);
                },
                DECIMAL);
        table.add("truncate", sameType("trunc"), DECIMAL, WHOLE);
        table.add(
                "round",
                arguments -> {
                    Type type = arguments.get(0).type();
                    return Terms.call(
                            "round",
                            Type.decimal(Math.min(Type.MAX_PRECISION, type.precision() + 1), type.scale()),
                            arguments);
                },
                DECIMAL,
                WHOLE);
    }

    private static Term round(Term value, Term places) {
        return Terms.call("trino.round", value.type(), value, Terms.plainCast(places, Type.DOUBLE));
    }

    private static FunctionTable.Rule sameType(String function) {
        return arguments -> Terms.call(function, arguments.get(0).type(), arguments);
    }
}
