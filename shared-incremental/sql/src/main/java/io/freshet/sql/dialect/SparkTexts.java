package io.freshet.sql.dialect;

import static io.freshet.sql.dialect.FunctionTable.plain;
import static io.freshet.sql.dialect.FunctionTable.variant;
import static io.freshet.sql.dialect.Parameter.BYTES;
import static io.freshet.sql.dialect.Parameter.CONSTANT;
import static io.freshet.sql.dialect.Parameter.SMALL;
import static io.freshet.sql.dialect.Parameter.TEXT;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Spark's functions of text and bytes. */
final class SparkTexts {
    private SparkTexts() {}

    static void addTo(FunctionTable operators, FunctionTable table, Conversions conversions) {
        for (Parameter kind : List.of(TEXT, BYTES)) {
            operators.add("||", Terms::joined, kind, kind);
            table.addRepeating("concat", Terms::joined, kind);
            table.add("length len char_length character_length", plain("length"), kind);
            table.add("octet_length", plain("octet_length"), kind);
            table.add("md5", plain("md5"), kind);
        }
        FunctionTable.Rule printing = arguments -> Terms.joined(arguments.stream()
                .map(argument -> conversions.cast(argument, Type.VARCHAR))
                .toList());
        operators.add("||", printing, Parameter.ANY, Parameter.ANY);
        table.addRepeating("concat", printing, Parameter.ANY);
        table.add(
                "concat_ws",
                arguments -> Terms.unlessAnyIsNull(
                        arguments.subList(0, 1),
                        Terms.plain("coalesce", CommonForms.join(Lists.reverse(arguments)), Terms.text(""))),
                TEXT,
                Parameter.ARRAY);
        operators.add("like", operands -> like(operands.get(0), operands.get(1)), TEXT, CONSTANT);
        operators.add(
                "ilike",
                operands -> like(
                        Terms.call("unicode.lower", Type.VARCHAR, operands.get(0)),
                        Terms.text(requireNonNull(operands.get(1).literal()).toLowerCase(Locale.ROOT))),
                TEXT,
                CONSTANT);
        operators.add("rlike", arguments -> search("regex.like", Type.BOOLEAN, arguments), TEXT, CONSTANT);
        table.add("regexp_like", arguments -> search("regex.like", Type.BOOLEAN, arguments), TEXT, CONSTANT);
        table.add(
                "regexp_replace", arguments -> search("regex.replace", Type.VARCHAR, arguments), TEXT, CONSTANT, TEXT);
        table.add(
                "regexp_extract",
                arguments -> extract(arguments.get(0), arguments.get(1), Terms.whole(1)),
                TEXT,
                CONSTANT);
        table.add(
                "regexp_extract",
                arguments -> extract(arguments.get(0), arguments.get(1), arguments.get(2)),
                TEXT,
                CONSTANT,
                SMALL);
        table.add("lower lcase", variant("unicode.lower", Type.VARCHAR), TEXT);
        table.add("upper ucase", variant("unicode.upper", Type.VARCHAR), TEXT);
        table.add("substr substring", variant("spark.substr", Type.VARCHAR), TEXT, SMALL);
        table.add("substr substring", variant("spark.substr", Type.VARCHAR), TEXT, SMALL, SMALL);
        for (String name : List.of("left", "right")) {
            table.add(
                    name, arguments -> Terms.plain(name, arguments.get(0), notNegative(arguments.get(1))), TEXT, SMALL);
        }
        for (String name : List.of("trim", "ltrim", "rtrim")) {
            table.add(name, plain(name), TEXT);
            table.add(name, arguments -> Terms.plain(name, Lists.reverse(arguments)), TEXT, TEXT);
        }
        table.add("btrim", plain("btrim"), TEXT);
        table.add("btrim", plain("btrim"), TEXT, TEXT);
        for (String name : List.of("lpad", "rpad")) {
            table.add(name, plain(name), TEXT, SMALL);
            table.add(name, plain(name), TEXT, SMALL, TEXT);
        }
        table.add("repeat", plain("repeat"), TEXT, SMALL);
        table.add(
                "replace",
                arguments -> Terms.plain("replace", arguments.get(0), arguments.get(1), Terms.text("")),
                TEXT,
                TEXT);
        table.add("replace", plain("replace"), TEXT, TEXT, TEXT);
        table.add("split_part", plain("split_part"), TEXT, TEXT, SMALL);
        table.add("instr", plain("strpos"), TEXT, TEXT);
        table.add("position locate", plain("position"), TEXT, TEXT);
        table.add(
                "contains",
                arguments -> Terms.plain(">", Terms.plain("strpos", arguments), Terms.whole(0)),
                TEXT,
                TEXT);
        table.add("startswith", plain("starts_with"), TEXT, TEXT);
        table.add("endswith", variant("unicode.ends_with", Type.BOOLEAN), TEXT, TEXT);
    }

    /** Spark refuses an escape before an ordinary character, where the engine would take it. */
    private static Term like(Term text, Term pattern) {
        if (requireNonNull(pattern.literal()).replaceAll("\\\\[\\\\%_]", "").contains("\\")) {
            throw Terms.unsupported("an escape before an ordinary character in LIKE");
        }
        return Terms.plain("like", text, pattern);
    }

    /** No match gives the empty text. */
    private static Term extract(Term text, Term pattern, Term group) {
        Term found = Terms.plain(
                "coalesce", search("regex.extract", Type.VARCHAR, List.of(text, pattern, group)), Terms.text(""));
        if (group.literal() == null
                || Long.parseLong(group.literal()) < 0
                || Long.parseLong(group.literal())
                        > Pattern.compile(pattern.literal()).matcher("").groupCount()) {
            throw Terms.unsupported("regexp_extract() of anything but a literal group of its pattern");
        }
        return Terms.when(Terms.plain("is_not_null", text), found);
    }

    private static Term search(String function, Type result, List<Term> arguments) {
        try {
            Pattern.compile(arguments.get(1).literal());
        } catch (PatternSyntaxException e) {
            throw new FreshetException(ErrorCode.INVALID_VALUE, "invalid regular expression: " + e.getDescription(), e);
        }
        return Terms.call(function, result, arguments);
    }

    private static Term notNegative(Term count) {
        return Terms.plain("case", Terms.plain("<", count, Terms.whole(0)), Terms.whole(0), count);
    }
}
