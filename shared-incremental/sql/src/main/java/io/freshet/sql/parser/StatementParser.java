package io.freshet.sql.parser;

import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.sql.Dialect;
import io.freshet.sql.QueryContext;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Query;
import io.freshet.sql.statement.Statement;
import io.freshet.sql.syntax.CatalogNames;
import io.freshet.sql.syntax.Errors;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Parses one statement. */
public final class StatementParser {
    private static final ImmutableList<String> VERBS = ImmutableList.of(
            "SELECT",
            "INSERT",
            "UPDATE",
            "DELETE",
            "CREATE",
            "DROP",
            "SET",
            "FLUSH",
            "SHOW",
            "DESCRIBE",
            "EXPLAIN",
            "ALTER",
            "REFRESH",
            "DECLARE",
            "FETCH",
            "CLOSE",
            "VACUUM");
    private static final ImmutableSet<String> VERBS_NOT_BUILT = ImmutableSet.of(
            "begin",
            "start",
            "commit",
            "rollback",
            "truncate",
            "merge",
            "copy",
            "grant",
            "revoke",
            "comment",
            "prepare",
            "execute",
            "call",
            "analyze");

    private final Input input;

    private final ScriptStatement text;

    private StatementParser(Input input, ScriptStatement text) {
        this.text = text;
        this.input = input;
    }

    /** Parses a statement of the shell. */
    public static Statement parse(ScriptStatement statement) {
        return parse(statement, Dialect.POSTGRES, Set.of(QueryContext.CATALOG));
    }

    /**
     * Parses a statement, which may end in a semicolon.
     *
     * @param catalogNames those that may lead a three-part name
     * @throws FreshetException whose message starts with the line and column; no text causes any other failure
     */
    public static Statement parse(ScriptStatement statement, Dialect dialect, Set<String> catalogNames) {
        checkText(statement);
        Input input = new Input(statement, dialect, new CatalogNames(catalogNames));
        Statement parsed = new StatementParser(input, statement).statement();
        input.refuse("EMIT ON WINDOW CLOSE outside a view or sink", "emit", "on");
        input.expectEnd();
        return parsed;
    }

    private static void checkText(ScriptStatement statement) {
        SqlParserPos start = new SqlParserPos(statement.line(), statement.column());
        try {
            if (statement.text().length() > ScriptStatement.MAX_BYTES
                    || Utf8.encodedLength(statement.text()) > ScriptStatement.MAX_BYTES) {
                throw Errors.at(
                        start,
                        ErrorCode.LIMIT_EXCEEDED,
                        "the statement exceeds the limit of " + (ScriptStatement.MAX_BYTES >> 20) + " MiB");
            }
        } catch (IllegalArgumentException e) {
            throw Errors.at(start, ErrorCode.SYNTAX, "the statement is not valid Unicode");
        }
    }

    private Statement statement() {
        if (atQuery()) {
            return new Statement.Select(new Query(input.query()));
        }
        Lexeme verb = input.peek();
        if (VERBS_NOT_BUILT.contains(verb.word)) {
            throw Errors.unsupported(verb.position(), Ascii.toUpperCase(verb.word));
        }
        if (!VERBS.contains(Ascii.toUpperCase(verb.word)) && !verb.word.equals("desc")) {
            throw input.expectedOneOf(VERBS);
        }
        input.take();
        return switch (verb.word) {
            case "insert" -> new ChangeReader(input).insert();
            case "update" -> new ChangeReader(input).update();
            case "delete" -> new ChangeReader(input).delete();
            case "create" -> new CreateReader(input, text).create();
            case "drop" -> drop();
            case "alter" -> new AlterReader(input).alter();
            case "declare" -> new CursorReader(input).declare();
            case "fetch" -> new CursorReader(input).fetch();
            case "close" -> new CursorReader(input).close();
            case "vacuum" -> vacuum();
            case "refresh" -> refresh();
            case "set" -> set();
            case "flush" -> new Statement.Flush();
            case "show" -> show();
            case "explain" -> explain();
            default -> new Statement.Describe(input.name());
        };
    }

    private boolean atQuery() {
        return input.at("select")
                || input.at("with")
                || input.at("values")
                || input.at("table")
                || input.at(GrammarConstants.LPAREN);
    }

    private Statement vacuum() {
        boolean full = input.accept("full");
        input.refuse("VACUUM ANALYZE", "analyze");
        boolean everything = input.at(GrammarConstants.EOF) || input.at(GrammarConstants.SEMICOLON);
        return new Statement.Vacuum(everything ? null : input.name(), full);
    }

    private Statement refresh() {
        input.expect("materialized");
        input.expect("view");
        return new Statement.Refresh(input.name());
    }

    private Statement drop() {
        if (input.accept("schema")) {
            boolean ifExists = input.accept("if", "exists");
            return new Statement.DropSchema(
                    input.identifier().getSimple(), ifExists, !input.accept("restrict") && input.accept("cascade"));
        }
        ObjectKind kind = CreateReader.objectKind(input, "DROP");
        boolean ifExists = input.accept("if", "exists");
        Name name = input.name();
        if (kind == ObjectKind.FUNCTION && input.at(GrammarConstants.LPAREN)) {
            new FunctionReader(input, text).parameters();
        }
        boolean cascade = !input.accept("restrict") && input.accept("cascade");
        return new Statement.Drop(kind, name, ifExists, cascade);
    }

    private Statement set() {
        input.refuse("SET LOCAL", "local");
        input.accept("session");
        OptionReader options = new OptionReader(input);
        if (input.accept("time", "zone")) {
            boolean reset = input.accept("default") || input.accept("local");
            return new Statement.SetSetting("timezone", reset ? null : options.value());
        }
        String name = options.name();
        if (!input.accept("to") && !input.accept(GrammarConstants.EQ)) {
            throw input.expected("= or TO");
        }
        if (input.accept("default")) {
            return new Statement.SetSetting(name, null);
        }
        StringJoiner values = new StringJoiner(", ");
        do {
            values.add(options.value());
        } while (input.accept(GrammarConstants.COMMA));
        return new Statement.SetSetting(name, values.toString());
    }

    private Statement show() {
        for (ObjectKind kind : ObjectKind.values()) {
            if (input.accept((kind.noun() + "s").split(" ", -1))) {
                return new Statement.ShowObjects(kind);
            }
        }
        if (input.accept("schemas")) {
            return new Statement.ShowSchemas();
        }
        if (input.accept("create")) {
            return new Statement.ShowCreate(CreateReader.objectKind(input, "SHOW CREATE"), input.name());
        }
        if (input.accept("columns")) {
            if (!input.accept("in")) {
                input.expect("from");
            }
            return new Statement.ShowColumns(input.name());
        }
        if (input.accept("sink", "backpressure")) {
            return new Statement.ShowBackpressure();
        }
        if (input.accept("cursors") || input.accept("subscription", "cursors")) {
            return new Statement.ShowCursors();
        }
        return new Statement.ShowSetting(input.accept("time", "zone") ? "timezone" : new OptionReader(input).name());
    }

    private Statement explain() {
        input.refuse("EXPLAIN ANALYZE", "analyze");
        if (!atQuery() && !input.at("create", "materialized") && !input.at("create", "sink")) {
            throw input.expected("a query, CREATE MATERIALIZED VIEW or CREATE SINK");
        }
        return new Statement.Explain(statement());
    }
}
