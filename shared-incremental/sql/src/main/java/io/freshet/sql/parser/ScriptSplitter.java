package io.freshet.sql.parser;

import io.freshet.sql.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Cuts text into statements at semicolons, as it arrives in pieces of any size. It knows strings, quoted names, dollar
 * quotes and nested comments, skips empty statements, and looks at each character once.
 *
 * <p>Of a statement over {@link ScriptStatement#MAX_BYTES} it keeps just enough for the parser to refuse it.
 */
public final class ScriptSplitter {
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private final StringBuilder text = new StringBuilder();
    private final Regions regions;
    private boolean started;
    private int line = 1;
    private int column = 1;
    private int startLine;
    private int startColumn;

    /** A splitter for the shell's dialect. */
    public ScriptSplitter() {
        this(Dialect.POSTGRES);
    }

    public ScriptSplitter(Dialect dialect) {
        regions = new Regions(dialect.isSpark());
    }

    /** The statements of a whole script in the shell's dialect. */
    public static List<ScriptStatement> split(String script) {
        ScriptSplitter splitter = new ScriptSplitter();
        return Stream.concat(splitter.feed(script).stream(), splitter.finish().stream())
                .toList();
    }

    /** Takes more text, and returns the statements that it completes. */
    public List<ScriptStatement> feed(String piece) {
        List<ScriptStatement> complete = new ArrayList<>();
        for (int i = 0; i < piece.length(); i++) {
            char next = piece.charAt(i);
            if (next == BYTE_ORDER_MARK && text.isEmpty()) {
                continue;
            }
            take(next, complete);
            if (next == '\n') {
                line++;
                column = 1;
            } else {
                column++;
            }
        }
        return complete;
    }

    /** Ends the input, and returns its last statement if that has no semicolon. */
    public List<ScriptStatement> finish() {
        List<ScriptStatement> complete = new ArrayList<>();
        if (!text.isEmpty() && (started || !regions.inLineComment())) {
            complete.add(new ScriptStatement(text.toString(), startLine, startColumn));
        }
        reset();
        return complete;
    }

    /** Whether a statement or a block comment has begun and not ended. */
    public boolean midStatement() {
        return started || (!text.isEmpty() && !regions.inLineComment());
    }

    /** The offset of the first character that is neither space nor part of a complete comment. */
    static int firstToken(String text) {
        ScriptSplitter splitter = new ScriptSplitter();
        int offset = 0;
        while (offset < text.length() && !splitter.started) {
            splitter.feed(text.substring(offset, offset + 1));
            offset++;
        }
        return splitter.midStatement() ? offset - splitter.text.length() : offset;
    }

    private void take(char next, List<ScriptStatement> complete) {
        boolean wasComment = regions.inComment();
        boolean code = regions.advance(next);
        if (code && next == ';') {
            if (!text.isEmpty()) {
                complete.add(new ScriptStatement(text.toString().stripTrailing(), startLine, startColumn));
            }
            reset();
            return;
        }
        if (text.isEmpty()) {
            if (Character.isWhitespace(next)) {
                return;
            }
            startLine = line;
            startColumn = column;
        }
        if (text.length() <= ScriptStatement.MAX_BYTES) {
            text.append(next);
        }
        if (started || regions.inComment()) {
            return;
        }
        if (wasComment) {
            text.setLength(0);
        } else {
            // A leading dash or slash may yet turn out to open a comment.
            started = text.length() > 1 || (next != '-' && next != '/');
        }
    }

    private void reset() {
        text.setLength(0);
        regions.reset();
        started = false;
    }
}
