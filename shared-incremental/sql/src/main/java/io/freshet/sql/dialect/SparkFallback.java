package io.freshet.sql.dialect;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.expression.HostCalls;
import io.freshet.engine.expression.HostFunctions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Integers;
import io.freshet.engine.value.TextForms;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Hands Spark a call that the dialect refuses, as SQL in which constants are written out and other arguments are columns. */
final class SparkFallback {
    /** These name their results' fields after their arguments, which Spark would see as c0 and c1. */
    private static final Set<String> READING_NAMES = Set.of("struct", "arrays_zip");
    /** These take a unit without quotes first. */
    private static final Set<String> TAKING_UNITS =
            Set.of("timestampadd", "timestampdiff", "dateadd", "datediff", "date_add", "date_diff");

    private final @Nullable HostFunctions host;
    private final ZoneId zone;

    SparkFallback(@Nullable HostFunctions host, ZoneId zone) {
        this.host = host;
        this.zone = zone;
    }

    boolean takes(String function) {
        return host != null && !READING_NAMES.contains(function);
    }

    Term function(String name, List<Term> arguments, Supplier<Term> own) {
        String quoted =
                Splitter.on('.').splitToStream(name).map(SparkFallback::name).collect(Collectors.joining("."));
        return either(own, name, arguments, sql -> {
            String unit = arguments.isEmpty()
                    ? ""
                    : Strings.nullToEmpty(arguments.get(0).literal());
            if (TAKING_UNITS.contains(name) && sql.size() == 3 && unit.matches("\\w+")) {
                return "%s(%s, %s, %s)".formatted(name, unit, sql.get(1), sql.get(2));
            }
            return quoted + "(" + String.join(", ", sql) + ")";
        });
    }

    Term cast(Term value, Type target, boolean lenient, Supplier<Term> own) {
        return either(
                own,
                "cast",
                List.of(value),
                sql -> (lenient ? "TRY_CAST(" : "CAST(") + sql.get(0) + " AS " + spelling(target) + ")");
    }

    Term operator(String name, List<Term> operands, Supplier<Term> own) {
        if (name.equals("row") || name.equals("timezone")) {
            throw Terms.unsupported(name.equals("row") ? "a row constructor other than named_struct" : "AT TIME ZONE");
        }
        return either(own, name, operands, sql -> switch (name) {
            case "negate" -> "- " + sql.get(0);
            case "in" -> sql.get(0) + " IN (" + String.join(", ", sql.subList(1, sql.size())) + ")";
            case "array", "coalesce" -> name + "(" + String.join(", ", sql) + ")";
            case "element" -> sql.get(0) + "[" + sql.get(1) + "]";
            case "is_not_distinct_from" -> sql.get(0) + " <=> " + sql.get(1);
            case "is_distinct_from" -> "NOT (" + sql.get(0) + " <=> " + sql.get(1) + ")";
            case "like", "ilike" -> sql.get(0) + " " + name + " " + String.join(" ESCAPE ", sql.subList(1, sql.size()));
            case "case" ->
                IntStream.range(0, sql.size())
                        .mapToObj(index -> (index == sql.size() - 1 ? " ELSE " : index % 2 == 0 ? " WHEN " : " THEN ")
                                + sql.get(index))
                        .collect(Collectors.joining("", "CASE", " END"));
            default -> String.join(" " + name + " ", sql);
        });
    }

    private Term either(
            Supplier<Term> own, String name, List<Term> arguments, Function<List<String>, String> template) {
        try {
            return own.get();
        } catch (FreshetException e) {
            if (host == null || e.code() != ErrorCode.NOT_SUPPORTED) {
                throw e;
            }
        }
        List<Expression> columns = new ArrayList<>();
        List<String> sql = new ArrayList<>();
        for (Term argument : arguments) {
            String constant = constant(argument);
            if (constant == null && Terms.holds(argument.type(), Type.INTERVAL::equals)) {
                throw Terms.unsupported(name, arguments);
            }
            sql.add(constant != null ? constant : "c" + columns.size());
            if (constant == null) {
                columns.add(argument.expression());
            }
        }
        return Term.of(HostCalls.resolve(requireNonNull(host), name, template.apply(sql), columns));
    }

    /** The SQL of an argument that is the same for all rows, and is of a type that has literals. */
    private @Nullable String constant(Term argument) {
        Type type = argument.type();
        Expression.Literal literal = Evaluator.fold(argument.expression(), zone).orElse(null);
        if (literal == null) {
            return null;
        }
        String text = literal.text();
        if (text == null) {
            return argument.untyped() ? "NULL" : "CAST(NULL AS " + spelling(type) + ")";
        }
        return switch (type.kind()) {
            case VARCHAR -> "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("$", "\\u0024") + "'";
            case BOOLEAN -> Boolean.toString(text.startsWith("t"));
            case TINYINT, SMALLINT, INTEGER, BIGINT ->
                argument.literal() == null
                        ? "CAST(" + text + " AS " + spelling(type) + ")"
                        : "(" + text
                                + List.of("Y", "S", "", "L")
                                        .get(Integer.numberOfTrailingZeros(Integers.bits(type) / Byte.SIZE))
                                + ")";
            case REAL, DOUBLE, DECIMAL -> "CAST('" + text + "' AS " + spelling(type) + ")";
            case INTERVAL ->
                interval(
                        (Interval)
                                requireNonNull(JavaValues.get(type, TextForms.column(type, List.of(literal), zone), 0)),
                        argument.detail());
            default -> null;
        };
    }

    private static @Nullable String interval(Interval value, Detail detail) {
        return switch (detail.span()) {
            case MONTHS -> "INTERVAL '" + value.months() + "' MONTH";
            case DAYS -> "INTERVAL '" + value.micros() / Dates.MICROS_PER_DAY + "' DAY";
            case TIME -> "INTERVAL '" + BigDecimal.valueOf(value.micros(), 6).toPlainString() + "' SECOND";
            case UNKNOWN -> null;
        };
    }

    private static String spelling(Type type) {
        return switch (type.kind()) {
            case REAL -> "FLOAT";
            case DOUBLE -> "DOUBLE";
            case VARCHAR -> "STRING";
            case VARBINARY -> "BINARY";
            case TIMESTAMP -> "TIMESTAMP_NTZ";
            case TIMESTAMPTZ -> "TIMESTAMP_LTZ";
            case ARRAY -> "ARRAY<" + spelling(type.element()) + " >";
            case MAP ->
                type.element().fieldTypes().stream()
                        .map(SparkFallback::spelling)
                        .collect(Collectors.joining(", ", "MAP<", " >"));
            case STRUCT ->
                type.fields().stream()
                        .map(field -> name(field.name()) + ": " + spelling(field.type()))
                        .collect(Collectors.joining(", ", "STRUCT<", " >"));
            default -> type.toString();
        };
    }

    private static String name(String name) {
        return "`" + name.replace("`", "``") + "`";
    }
}
