package io.freshet.sql.dialect;

import static io.freshet.sql.dialect.FunctionTable.plain;
import static io.freshet.sql.dialect.FunctionTable.plainBigint;
import static io.freshet.sql.dialect.FunctionTable.variant;
import static io.freshet.sql.dialect.Parameter.BYTES;
import static io.freshet.sql.dialect.Parameter.CONSTANT;
import static io.freshet.sql.dialect.Parameter.TEXT;
import static io.freshet.sql.dialect.Parameter.WHOLE;
import static java.util.Objects.requireNonNull;

import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Trino's functions of text and bytes. */
final class TrinoTexts {
    private static final Pattern JSON_STEP =
            Pattern.compile("\\G(?:\\.(\\w+)|\\[(0|[1-9]\\d{0,8})]|\\[\"([^\"\\\\]*)\"])");

    /** Conversions to text, to digits and to fixed or scientific places, of a modest width. */
    private static final Pattern PLAIN_FORMAT =
            Pattern.compile("(?:[^%]++|%%|%(?:\\d\\$)?[-+ 0,(]*+\\d{0,3}(?:\\.\\d{1,2})?[sdfe])*+");

    private TrinoTexts() {}

    static void addTo(FunctionTable operators, FunctionTable table) {
        for (Parameter kind : List.of(TEXT, BYTES)) {
            operators.add("||", Terms::joined, kind, kind);
            table.addRepeating("concat", Terms::joined, kind, kind);
            table.add("length", plainBigint("length"), kind);
        }
        operators.add(
                "like", operands -> Terms.plain("like", operands.get(0), operands.get(1), Terms.text("")), TEXT, TEXT);
        operators.add("like", plain("like"), TEXT, TEXT, TEXT);
        table.add("lower", plain("lower"), TEXT);
        table.add("upper", plain("upper"), TEXT);
        table.add("substr substring", variant("trino.substr", Type.VARCHAR), TEXT, WHOLE);
        table.add("substr substring", variant("trino.substr", Type.VARCHAR), TEXT, WHOLE, WHOLE);
        for (String name : List.of("trim", "ltrim", "rtrim")) {
            table.add(name, variant("trino." + name, Type.VARCHAR), TEXT);
            table.add(name, plain(name), TEXT, TEXT);
        }
        for (String name : List.of("lpad", "rpad")) {
            table.add(
                    name,
                    arguments -> Terms.plain(
                            name,
                            Terms.call("trino.check_padding", Type.VARCHAR, arguments),
                            arguments.get(1),
                            arguments.get(2)),
                    TEXT,
                    WHOLE,
                    TEXT);
        }
        table.add(
                "replace",
                arguments -> Terms.plain("replace", arguments.get(0), arguments.get(1), Terms.text("")),
                TEXT,
                TEXT);
        table.add("replace", variant("trino.replace", Type.VARCHAR), TEXT, TEXT, TEXT);
        table.add("strpos", plainBigint("strpos"), TEXT, TEXT);
        table.add("strpos", variant("trino.strpos", Type.BIGINT), TEXT, TEXT, WHOLE);
        table.add("position", plainBigint("position"), TEXT, TEXT);
        table.add("starts_with", plain("starts_with"), TEXT, TEXT);
        table.add("translate", plain("translate"), TEXT, TEXT, TEXT);
        table.add("split", variant("trino.split", Type.array(Type.VARCHAR)), TEXT, TEXT);
        table.add("split", variant("trino.split", Type.array(Type.VARCHAR)), TEXT, TEXT, WHOLE);
        table.add("split_part", variant("trino.split_part", Type.VARCHAR), TEXT, TEXT, WHOLE);
        table.addRepeating("format", TrinoTexts::format, CONSTANT, Parameter.ANY);
        table.add("chr", variant("trino.chr", Type.VARCHAR), WHOLE);
        table.add("codepoint", variant("trino.codepoint", Type.INTEGER), TEXT);
        table.add("levenshtein_distance", variant("unicode.levenshtein", Type.BIGINT), TEXT, TEXT);
        table.add("json_array_length", variant("trino.json_array_length", Type.BIGINT), TEXT);
        table.add("json_extract_scalar", TrinoTexts::jsonScalar, TEXT, CONSTANT);
        addPatterns(table);
        addEncodings(table);
    }

    private static void addPatterns(FunctionTable table) {
        table.add("regexp_like", arguments -> search("regex.like", Type.BOOLEAN, arguments), TEXT, CONSTANT);
        table.add(
                "regexp_extract",
                arguments -> search("regex.extract", Type.VARCHAR, arguments, Terms.whole(0)),
                TEXT,
                CONSTANT);
        table.add(
                "regexp_extract",
                arguments -> search("regex.extract", Type.VARCHAR, arguments, arguments.get(2)),
                TEXT,
                CONSTANT,
                WHOLE);
        table.add("regexp_count", arguments -> search("regex.count", Type.BIGINT, arguments), TEXT, CONSTANT);
        Type texts = Type.array(Type.VARCHAR);
        table.add("regexp_split", arguments -> search("regex.split", texts, arguments), TEXT, CONSTANT);
        table.add(
                "regexp_extract_all",
                arguments -> search("regex.extract_all", texts, arguments, Terms.whole(0)),
                TEXT,
                CONSTANT);
        table.add(
                "regexp_extract_all",
                arguments -> search("regex.extract_all", texts, arguments, arguments.get(2)),
                TEXT,
                CONSTANT,
                WHOLE);
        table.add(
                "regexp_replace",
                arguments -> search("regex.replace", Type.VARCHAR, arguments, Terms.text("")),
                TEXT,
                CONSTANT);
        table.add(
                "regexp_replace",
                arguments -> search("regex.replace", Type.VARCHAR, arguments, arguments.get(2)),
                TEXT,
                CONSTANT,
                TEXT);
    }

    private static void addEncodings(FunctionTable table) {
        for (String name : List.of("md5", "sha1", "sha256", "sha512")) {
            table.add(name, variant("bytes." + name, Type.VARBINARY), BYTES);
        }
        for (String name : List.of("hex", "base64")) {
            table.add("to_" + name, variant("bytes.to_" + name, Type.VARCHAR), BYTES);
            table.add("from_" + name, variant("bytes.from_" + name, Type.VARBINARY), TEXT);
        }
        for (String part : List.of("protocol", "host", "path", "query", "fragment")) {
            table.add(
                    "url_extract_" + part,
                    arguments -> Terms.call("trino.url_part", Type.VARCHAR, arguments.get(0), Terms.text(part)),
                    TEXT);
        }
        table.add("url_extract_parameter", variant("trino.url_parameter", Type.VARCHAR), TEXT, TEXT);
        table.add("to_utf8", variant("iso.same", Type.VARBINARY), TEXT);
    }

    private static Term search(String function, Type result, List<Term> arguments, Term... further) {
        List<Term> all = new ArrayList<>(List.of(
                arguments.get(0),
                Terms.text(TrinoPatterns.regularExpression(
                        requireNonNull(arguments.get(1).literal())))));
        all.addAll(List.of(further));
        return Terms.call(function, result, all);
    }

    private static Term format(List<Term> arguments) {
        String format = requireNonNull(arguments.get(0).literal());
        if (!PLAIN_FORMAT.matcher(format).matches()) {
            throw Terms.unsupported("the format '" + format + "'");
        }
        if (!arguments.stream()
                        .map(Term::type)
                        .allMatch(type -> type.isNumeric()
                                || type.kind() == Kind.VARCHAR
                                || type.kind() == Kind.BOOLEAN
                                || type.kind() == Kind.DATE)
                || arguments.stream().anyMatch(argument -> argument.kind() == Kind.REAL)) {
            throw Terms.unsupported("format", arguments);
        }
        return Terms.call("trino.format", Type.VARCHAR, arguments);
    }

    private static Term jsonScalar(List<Term> arguments) {
        String path = requireNonNull(arguments.get(1).literal());
        List<Term> steps = new ArrayList<>(List.of(arguments.get(0)));
        int end = path.startsWith("$") ? 1 : 0;
        Matcher step = JSON_STEP.matcher(path).region(end, path.length());
        while (end > 0 && step.find()) {
            steps.add(Terms.text(IntStream.rangeClosed(1, 3)
                    .mapToObj(step::group)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow()));
            end = step.end();
        }
        if (end == 0 || end < path.length()) {
            throw Terms.unsupported("the JSON path '" + path + "'");
        }
        return Terms.call("trino.json_extract_scalar", Type.VARCHAR, steps);
    }
}
