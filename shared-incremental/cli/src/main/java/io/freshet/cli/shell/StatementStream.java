package io.freshet.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.sql.parser.ScriptSplitter;
import io.freshet.sql.parser.ScriptStatement;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CodingErrorAction;
import java.util.List;
import java.util.function.Predicate;

/** Turns input into statements, each as soon as its semicolon has arrived. */
final class StatementStream {
    /** Stands for bytes that are not UTF-8. It is half a character, so the parser refuses just that statement. */
    private static final String MALFORMED = String.valueOf(Character.MIN_LOW_SURROGATE);

    private StatementStream() {}

    /**
     * Hands over statements, whose lines count from the input's start, until the consumer answers false.
     *
     * @return whether the consumer accepted them all
     */
    static boolean read(InputStream in, Predicate<ScriptStatement> consumer) throws IOException {
        Reader reader = new InputStreamReader(
                in,
                UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE).replaceWith(MALFORMED));
        ScriptSplitter splitter = new ScriptSplitter();
        char[] buffer = new char[1 << 16];
        for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
            if (!splitter.feed(new String(buffer, 0, count)).stream().allMatch(consumer)) {
                return false;
            }
        }
        return splitter.finish().stream().allMatch(consumer);
    }

    /** The statements of a text, each with lines that count from its own first token. */
    static List<ScriptStatement> split(String text) {
        return ScriptSplitter.split(text).stream()
                .map(statement -> ScriptStatement.of(statement.text()))
                .toList();
    }
}
