package io.freshet.engine.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.type.Type;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.function.IntFunction;

/** A pattern of LIKE. A match takes at most the text's length times the pattern's, whatever the pattern. */
final class LikePattern {
    /** Neither byte occurs in UTF-8. */
    private static final byte ANY_RUN = (byte) 0xFF;

    private static final byte ANY_CHARACTER = (byte) 0xFE;
    private static final int NO_ESCAPE = -1;

    private final byte[] pattern;

    private LikePattern(String text, int escape, boolean ignoreCase) {
        ByteArrayOutputStream compiled = new ByteArrayOutputStream();
        boolean escaped = false;
        for (int next : text.codePoints().toArray()) {
            if (!escaped && next == escape) {
                escaped = true;
            } else if (!escaped && (next == '%' || next == '_')) {
                compiled.write(next == '%' ? ANY_RUN : ANY_CHARACTER);
            } else {
                compiled.writeBytes(Character.toString(ignoreCase ? Character.toLowerCase(next) : next)
                        .getBytes(UTF_8));
                escaped = false;
            }
        }
        if (escaped) {
            throw Failures.invalid("LIKE pattern must not end with the escape character");
        }
        pattern = compiled.toByteArray();
    }

    static List<Overload> functions() {
        Overload.Typing plain = TextArgument.checking(
                1,
                text -> new LikePattern(text, '\\', false),
                Overload.takes(Type.BOOLEAN, Type.VARCHAR, Type.VARCHAR));
        Overload.Typing escaping = TextArgument.checking(
                2, LikePattern::escape, Overload.takes(Type.BOOLEAN, Type.VARCHAR, Type.VARCHAR, Type.VARCHAR));
        return List.of(
                Overload.of("like", plain, site -> bind(site, false)),
                Overload.of("like", escaping, site -> bind(site, false)),
                Overload.of("ilike", plain, site -> bind(site, true)),
                Overload.of("ilike", escaping, site -> bind(site, true)));
    }

    private static int escape(String text) {
        if (text.codePointCount(0, text.length()) > 1) {
            throw Failures.invalid("the escape of LIKE must be one character, or empty");
        }
        return text.isEmpty() ? NO_ESCAPE : text.codePointAt(0);
    }

    private static Kernel bind(CallSite site, boolean ignoreCase) {
        IntFunction<TextArgument<LikePattern>> withEscape =
                escape -> new TextArgument<>(site, 1, text -> new LikePattern(text, escape, ignoreCase));
        TextArgument<LikePattern> plain = withEscape.apply('\\');
        TextArgument<TextArgument<LikePattern>> escaping = site.parameters().size() == 3
                ? new TextArgument<>(site, 2, text -> withEscape.apply(escape(text)))
                : null;
        return batch -> {
            BytesColumn texts = ignoreCase ? lowered(batch.bytes(0)) : batch.bytes(0);
            return Kernels.booleans((in, row) -> (escaping == null ? plain : escaping.get(in, row))
                            .get(in, row)
                            .matches(texts.bytes(), texts.start(row), texts.end(row)))
                    .apply(batch);
        };
    }

    private static BytesColumn lowered(BytesColumn texts) {
        BytesColumn.Builder out = new BytesColumn.Builder(texts.size());
        for (int row = 0; row < texts.size(); row++) {
            Utf8.appendInCase(texts, row, false, out);
        }
        return out.build();
    }

    /** After a mismatch only the latest {@code %} takes one more character: an earlier one could do no better. */
    private boolean matches(byte[] text, int start, int end) {
        int at = start;
        int next = 0;
        int afterRun = -1;
        int runEnd = start;
        while (at < end) {
            boolean more = next < pattern.length;
            if (more && pattern[next] == text[at]) {
                at++;
                next++;
            } else if (more && pattern[next] == ANY_CHARACTER) {
                at = Utf8.next(text, at, end);
                next++;
            } else if (more && pattern[next] == ANY_RUN) {
                afterRun = ++next;
                runEnd = at;
                if (next == pattern.length) {
                    return true;
                }
            } else if (afterRun >= 0) {
                runEnd = Utf8.next(text, runEnd, end);
                at = runEnd;
                next = afterRun;
            } else {
                return false;
            }
        }
        while (next < pattern.length && pattern[next] == ANY_RUN) {
            next++;
        }
        return next == pattern.length;
    }
}
