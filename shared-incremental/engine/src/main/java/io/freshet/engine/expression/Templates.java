package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.BIGINT;
import static io.freshet.engine.type.Type.VARCHAR;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.value.TextForms;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts values into texts: {@code format}, {@code overlay} and quoting. */
final class Templates {
    private static final Pattern SPECIFIER =
            Pattern.compile("(?s)%(?:(?<position>[1-9]\\d{0,3})\\$)?(?<left>-)?(?<width>\\d{1,4})?(?<kind>.?)");

    private Templates() {}

    static List<Overload> functions() {
        return List.of(
                Overload.of(
                                "format",
                                operands ->
                                        operands.size() > 0 && operands.type(0).equals(VARCHAR)
                                                ? new Signature(operands.types(), VARCHAR)
                                                : null,
                                site -> Kernels.bytes((in, row, out) -> format(site, in, row, out)))
                        .seeingNulls(),
                Overload.fixed(
                        "quote_literal",
                        Kernels.bytes(
                                (in, row, out) -> out.append(literal(in.bytes(0).string(row)))),
                        VARCHAR,
                        VARCHAR),
                Overload.fixed("overlay", Kernels.bytes(Templates::overlay), VARCHAR, VARCHAR, VARCHAR, BIGINT),
                Overload.fixed(
                        "overlay", Kernels.bytes(Templates::overlay), VARCHAR, VARCHAR, VARCHAR, BIGINT, BIGINT));
    }

    private static void format(CallSite site, Batch in, int row, BytesColumn.Builder out) {
        if (in.column(0).isNull(row)) {
            out.appendNull();
            return;
        }
        StringBuilder result = new StringBuilder();
        Matcher specifier = SPECIFIER.matcher(in.bytes(0).string(row));
        int argument = 0;
        while (specifier.find()) {
            specifier.appendReplacement(result, "");
            if (specifier.group().equals("%%")) {
                result.append('%');
                continue;
            }
            argument =
                    specifier.group("position") == null ? argument + 1 : Integer.parseInt(specifier.group("position"));
            if (argument >= in.arity()) {
                throw Failures.invalid("too few arguments for format");
            }
            String value = TextForms.format(site.parameter(argument), in.column(argument), row, site.zone());
            String text =
                    switch (specifier.group("kind")) {
                        case "s" -> Objects.toString(value, "");
                        case "L" -> value == null ? "NULL" : literal(value);
                        default ->
                            throw Failures.invalid("format takes %s, %L and %%, not \"" + specifier.group() + "\"");
                    };
            int width = Integer.parseInt(Objects.toString(specifier.group("width"), "0"));
            String padding = " ".repeat(Math.max(0, width - text.codePointCount(0, text.length())));
            result.append(specifier.group("left") == null ? padding + text : text + padding);
        }
        out.append(specifier.appendTail(result).toString());
    }

    private static String literal(String text) {
        return (text.contains("\\") ? "E'" : "'") + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    private static void overlay(Batch in, int row, BytesColumn.Builder out) {
        BytesColumn text = in.bytes(0);
        BytesColumn part = in.bytes(1);
        if (in.longs(2)[row] < 1) {
            throw Failures.invalid("overlay starts at position 1 or later");
        }
        long kept = in.longs(2)[row] - 1;
        long count = in.arity() == 4 ? in.longs(3)[row] : Utf8.count(part.bytes(), part.start(row), part.end(row));
        int cut = Utf8.advance(text.bytes(), text.start(row), text.end(row), kept);
        int resumed =
                Utf8.advance(text.bytes(), text.start(row), text.end(row), Math.max(0, Math.addExact(kept, count)));
        int filled = Utf8.write(out, out.position(), text.bytes(), text.start(row), cut);
        filled = Utf8.write(out, filled, part.bytes(), part.start(row), part.end(row));
        out.closeValue(Utf8.write(out, filled, text.bytes(), resumed, text.end(row)));
    }
}
