package io.freshet.sql.dialect;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import java.util.List;

/** PostgreSQL's functions and aggregates that are other names for the engine's, or short for a few calls of them. */
final class PostgresShorthands {
    /** JSON is one type here, so each {@code json} function is its {@code jsonb} twin. */
    private static final ImmutableMap<String, String> ALIASES = ImmutableMap.<String, String>builder()
            .putAll(Maps.uniqueIndex(
                    Sets.filter(
                            Functions.names(),
                            name -> name.startsWith("jsonb_") && !name.matches(".*(elements|text|keys|each)_array")),
                    name -> name.replace("jsonb_", "json_")))
            .put("to_json", "to_jsonb")
            .put("row_to_json", "to_jsonb")
            .put("array_to_json", "to_jsonb")
            .put("array_join", "array_to_string")
            .put("map_length", "cardinality")
            .put("map_access", "element")
            .buildOrThrow();

    static final ImmutableSet<String> FUNCTIONS = ImmutableSet.<String>builder()
            .addAll(ALIASES.keySet())
            .add("date", "bit_length", "num_nulls", "num_nonnulls")
            .build();
    static final ImmutableSet<String> AGGREGATES =
            ImmutableSet.of("jsonb_agg", "json_agg", "jsonb_object_agg", "json_object_agg", "map_agg");

    private PostgresShorthands() {}

    static Term function(String name, List<Term> arguments, PostgresRules rules) {
        if (name.equals("date") && arguments.size() == 1) {
            return rules.cast(arguments.get(0), Type.DATE);
        }
        if (name.equals("bit_length") && arguments.size() == 1) {
            return rules.operator("*", List.of(rules.operator("octet_length", arguments), integer(Byte.SIZE)));
        }
        if (name.equals("num_nulls") || name.equals("num_nonnulls")) {
            return arguments.stream()
                    .map(argument -> rules.cast(
                            rules.operator(name.equals("num_nulls") ? "is_null" : "is_not_null", List.of(argument)),
                            Type.INTEGER))
                    .reduce(integer(0), (sum, one) -> rules.operator("+", List.of(sum, one)));
        }
        return rules.operator(ALIASES.getOrDefault(name, name), arguments);
    }

    static Term aggregate(String name, List<Term> arguments, DialectRules.Aggregator aggregator, PostgresRules rules) {
        if (!AGGREGATES.contains(name)) {
            return Term.of(aggregator.add(name, Terms.expressions(typed(name, arguments, rules))));
        }
        boolean ofPairs = name.equals("map_agg") || name.endsWith("object_agg");
        if (arguments.size() != (ofPairs ? 2 : 1)) {
            throw new FreshetException(
                    ErrorCode.NOT_FOUND, name + (ofPairs ? " takes a key and a value" : " takes one argument"));
        }
        Term element = ofPairs ? rules.operator("row", arguments) : arguments.get(0);
        Term all = Term.of(aggregator.add("array_agg", List.of(element.expression())));
        Term result = ofPairs ? rules.operator("map_from_entries", List.of(all)) : all;
        return name.equals("map_agg") ? result : rules.operator("to_jsonb", List.of(result));
    }

    private static Term integer(int value) {
        return Term.of(new Expression.Literal(Integer.toString(value), Type.INTEGER));
    }

    /** A quoted delimiter has the type of the values. */
    private static List<Term> typed(String name, List<Term> arguments, PostgresRules rules) {
        return name.equals("string_agg")
                        && arguments.size() == 2
                        && arguments.get(1).untyped()
                        && arguments.get(0).type().equals(Type.VARBINARY)
                ? List.of(arguments.get(0), rules.cast(arguments.get(1), Type.VARBINARY))
                : arguments;
    }
}
