package io.freshet.sql.dialect;

import static io.freshet.sql.dialect.Parameter.DECIMAL;
import static io.freshet.sql.dialect.Parameter.DOUBLE;
import static io.freshet.sql.dialect.Parameter.NUMBER;
import static io.freshet.sql.dialect.Parameter.SMALL;
import static io.freshet.sql.dialect.Parameter.WHOLE;

import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import io.freshet.engine.type.Type;
import java.util.List;

/** Spark's mathematical functions. */
final class SparkNumbers {
    private static final int MOST_PLACES = 400;

    private final SparkConversions conversions;

    SparkNumbers(SparkConversions conversions) {
        this.conversions = conversions;
    }

    void addTo(FunctionTable table) {
        table.add(
                "abs",
                arguments -> Terms.call(
                        arguments.get(0).type().isInteger() && !conversions.ansi() ? "wrapping.abs" : "abs",
                        arguments.get(0).type(),
                        arguments),
                NUMBER);
        table.add("sign signum", FunctionTable.variant("ieee.sign", Type.DOUBLE), DOUBLE);
        table.add("floor ceil ceiling", arguments -> arguments.get(0), WHOLE);
        for (String name : List.of("floor", "ceil")) {
            String names = name.equals("ceil") ? "ceil ceiling" : name;
            table.add(names, FunctionTable.plain(name), DECIMAL);
            table.add(
                    names,
                    arguments -> Terms.call(
                            "spark.legacy_cast", Type.BIGINT, Terms.call("ieee." + name, Type.DOUBLE, arguments)),
                    DOUBLE);
        }
        table.add("round", arguments -> round(arguments.get(0), 0), NUMBER);
        table.add("round", arguments -> round(arguments.get(0), places(arguments.get(1))), NUMBER, SMALL);
        table.add("ln log", arguments -> Terms.call("ieee.ln", Type.DOUBLE, positive(arguments.get(0))), DOUBLE);
        table.add("log10", arguments -> Terms.call("ieee.log10", Type.DOUBLE, positive(arguments.get(0))), DOUBLE);
        table.add("log2", arguments -> TrinoNumbers.logarithm(Terms.floating(2), positive(arguments.get(0))), DOUBLE);
        table.add(
                "log",
                arguments -> TrinoNumbers.logarithm(positive(arguments.get(0)), positive(arguments.get(1))),
                DOUBLE,
                DOUBLE);
        table.add(
                "isnan",
                arguments -> Terms.plain("is_not_distinct_from", arguments.get(0), Terms.floating(Double.NaN)),
                DOUBLE);
    }

    private Term round(Term value, int places) {
        Type type = value.type();
        if (type.isFloating()) {
            return Terms.call("spark.round", type, value, Terms.floating(places));
        }
        if (places < 0) {
            throw Terms.unsupported("rounding an exact number to negative places");
        }
        if (type.isInteger()) {
            return value;
        }
        int scale = Math.min(places, type.scale());
        Type result = Type.decimal(Math.min(Type.MAX_PRECISION, type.precision() - type.scale() + 1 + scale), scale);
        return Terms.call("round", result, value, Terms.whole(places));
    }

    private static int places(Term written) {
        Integer places = Ints.tryParse(Strings.nullToEmpty(written.literal()));
        if (places == null || places < -MOST_PLACES || places > MOST_PLACES) {
            throw Terms.unsupported("rounding to places other than a small literal");
        }
        return places;
    }

    /** The logarithm of anything else is NULL. */
    private static Term positive(Term value) {
        return Terms.when(Terms.plain(">", value, Terms.floating(0)), value);
    }
}
