package io.freshet.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import io.freshet.sql.parser.ScriptSplitter;
import io.freshet.sql.parser.ScriptStatement;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import org.jline.reader.Reference;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** The interactive shell. An entry ends with a statement's semicolon, and is edited and recalled as a whole. */
final class Prompt implements Closeable {
    private static final Set<String> QUIT = Set.of("\\q", "quit", "exit");
    private static final Set<String> HELP = Set.of("\\?", "help");
    private static final Pattern CREDENTIAL = Pattern.compile(
            "(secret|password|token|credential|jaas|[._]key\\b)[\\w.\"'-]*\\s*=|(create|alter)\\s+secret|://[^/\\s]*@",
            Pattern.CASE_INSENSITIVE);
    private static final String HELP_TEXT = """
            End a statement with a semicolon. Some to start with:
              SHOW SOURCES;  SHOW TABLES;  SHOW MATERIALIZED VIEWS;  SHOW SINKS;
              DESCRIBE name;  EXPLAIN SELECT ...;  FLUSH;
              SELECT * FROM system.relations;  SELECT * FROM system.errors;
            Ctrl-C cancels a statement, Ctrl-R searches the history, and Ctrl-D or \\q quits.""";

    private final Terminal terminal;
    private final LineReader reader;
    private final StatementRunner runner;

    Prompt(Terminal terminal, Path history, StatementRunner runner) {
        this.terminal = terminal;
        this.runner = runner;
        reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .appName("freshet")
                .parser(new EntryParser())
                .history(new DefaultHistory() {
                    @Override
                    public void add(Instant time, String entry) {
                        if (!CREDENTIAL.matcher(entry).find()) {
                            super.add(time, entry);
                        }
                    }
                })
                .variable(LineReader.HISTORY_FILE, history)
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "      -> ")
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.HISTORY_IGNORE_SPACE, false)
                .build();
        // A tab in pasted SQL is white space, not a request for completion.
        requireNonNull(reader.getKeyMaps().get(LineReader.MAIN)).bind(new Reference(LineReader.SELF_INSERT), "\t");
        terminal.handle(Terminal.Signal.INT, signal -> runner.cancel());
    }

    static Terminal systemTerminal() {
        try {
            return TerminalBuilder.builder()
                    .system(true)
                    .dumb(true)
                    .encoding(UTF_8)
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot use the terminal", e);
        }
    }

    /** Returns when the user quits. */
    void run() {
        say("Freshet. End statements with a semicolon. Type help for help, or \\q to quit.");
        for (String entry = read(); !QUIT.contains(word(entry)); entry = read()) {
            if (HELP.contains(word(entry)) || entry.strip().startsWith("\\")) {
                say(HELP_TEXT);
                continue;
            }
            for (ScriptStatement statement : StatementStream.split(entry)) {
                if (!runner.run(statement)) {
                    break;
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        terminal.close();
    }

    private String read() {
        try {
            return reader.readLine("freshet> ");
        } catch (UserInterruptException e) {
            return "";
        } catch (EndOfFileException e) {
            return "quit";
        }
    }

    private void say(String text) {
        terminal.writer().println(text);
        terminal.flush();
    }

    private static String word(String entry) {
        return CharMatcher.is(';').trimTrailingFrom(entry.strip()).toLowerCase(Locale.ROOT);
    }

    /** Keeps an entry open while a statement in it is unfinished. */
    private static final class EntryParser implements Parser {
        private final Parser words = new DefaultParser().escapeChars(null).quoteChars(new char[0]);

        @Override
        public ParsedLine parse(String entry, int cursor, ParseContext context) {
            boolean command = QUIT.contains(word(entry))
                    || HELP.contains(word(entry))
                    || entry.strip().startsWith("\\");
            if (context == ParseContext.ACCEPT_LINE && !command) {
                ScriptSplitter splitter = new ScriptSplitter();
                splitter.feed(entry);
                if (splitter.midStatement()) {
                    throw new EOFError(-1, cursor, "the statement has no semicolon yet");
                }
            }
            return words.parse(entry, cursor, context);
        }

        @Override
        public boolean isEscapeChar(char character) {
            return false;
        }
    }
}
