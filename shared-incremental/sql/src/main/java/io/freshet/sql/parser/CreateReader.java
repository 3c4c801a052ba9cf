package io.freshet.sql.parser;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import io.freshet.engine.ErrorCode;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Query;
import io.freshet.sql.statement.RowFormat;
import io.freshet.sql.statement.Statement;
import io.freshet.sql.statement.Upstream;
import io.freshet.sql.syntax.Errors;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Reads what follows CREATE. */
final class CreateReader {
    private static final ImmutableSet<String> KINDS_NOT_BUILT =
            ImmutableSet.of("index", "database", "user", "role", "temporary", "temp");

    private final Input input;
    private final OptionReader options;

    private final ScriptStatement text;

    CreateReader(Input input, ScriptStatement text) {
        this.text = text;
        this.input = input;
        options = new OptionReader(input);
    }

    /** Reads the kind of object after a verb such as DROP. */
    static ObjectKind objectKind(Input input, String verb) {
        for (ObjectKind kind : ObjectKind.values()) {
            if (input.accept(kind.noun().split(" ", -1))) {
                return kind;
            }
        }
        Lexeme next = input.peek();
        if (KINDS_NOT_BUILT.contains(next.word)) {
            throw Errors.unsupported(next.position(), verb + " " + Ascii.toUpperCase(next.word));
        }
        if (input.accept("materialized")) {
            throw input.expected("VIEW");
        }
        throw input.expectedOneOf(List.of(
                "SOURCE",
                "TABLE",
                "MATERIALIZED VIEW",
                "SINK",
                "CONNECTION",
                "VIEW",
                "FUNCTION",
                "SUBSCRIPTION",
                "SECRET"));
    }

    Statement create() {
        if (input.accept("schema")) {
            return schema();
        }
        boolean orReplace = input.accept("or", "replace");
        if (orReplace && !input.at("materialized") && !input.at("view") && !input.at("function")) {
            throw input.expected("MATERIALIZED VIEW, VIEW or FUNCTION");
        }
        ObjectKind kind = objectKind(input, "CREATE");
        boolean ifNotExists = !orReplace && input.accept("if", "not", "exists");
        Name name = input.name();
        return switch (kind) {
            case SOURCE -> source(name, ifNotExists);
            case TABLE -> table(name, ifNotExists);
            case MATERIALIZED_VIEW -> view(name, orReplace, ifNotExists);
            case VIEW -> plainView(name, orReplace, ifNotExists);
            case FUNCTION -> new FunctionReader(input, text).function(name, orReplace, ifNotExists);
            case SUBSCRIPTION -> subscription(name, ifNotExists);
            case SECRET -> new Statement.CreateSecret(name, ifNotExists, options.withClause(), options.secretValue());
            case SINK -> sink(name, ifNotExists);
            case CONNECTION -> new Statement.CreateConnection(name, ifNotExists, options.withClause());
        };
    }

    private Statement schema() {
        boolean ifNotExists = input.accept("if", "not", "exists");
        SqlParserPos position = input.peek().position();
        Name name = input.name();
        if (name.schema() != null) {
            throw Errors.at(position, ErrorCode.SYNTAX, "a schema's name has one part");
        }
        return new Statement.CreateSchema(name.name(), ifNotExists);
    }

    private Statement.Create source(Name name, boolean ifNotExists) {
        ColumnReader.Columns columns = columns();
        return new Statement.CreateSource(
                name,
                ifNotExists,
                columns.schema(),
                columns.primaryKey(),
                withClause(columns),
                options.rowFormat(),
                columns.keyNames(),
                columns.wildcard(),
                columns.includes());
    }

    private Statement.Create subscription(Name name, boolean ifNotExists) {
        input.expect("from");
        return new Statement.CreateSubscription(name, ifNotExists, input.name(), options.withClause());
    }

    private Statement.Create table(Name name, boolean ifNotExists) {
        ColumnReader.Columns columns = columns();
        boolean appendOnly = input.accept("append", "only");
        boolean engineFirst = icebergEngine();
        Map<String, String> with = withClause(columns);
        if (appendOnly) {
            with.put("append_only", "true");
        }
        RowFormat format = options.rowFormat();
        boolean engineSecond = engineFirst || icebergEngine();
        input.refuse("CREATE TABLE AS", "as");
        Upstream upstream = upstream();
        return new Statement.CreateTable(
                name,
                ifNotExists,
                columns.schema(),
                columns.primaryKey(),
                with,
                format,
                engineSecond || icebergEngine(),
                columns.keyNames(),
                columns.wildcard(),
                columns.includes(),
                upstream);
    }

    private @Nullable Upstream upstream() {
        if (!input.accept("from")) {
            return null;
        }
        Name source = input.name();
        input.expect("table");
        if (!input.at(GrammarConstants.TEXT_LITERAL)) {
            throw input.expected("the upstream table's name in single quotes");
        }
        return new Upstream(source, input.take().image);
    }

    private ColumnReader.Columns columns() {
        ColumnReader.Columns columns = new ColumnReader(input).columns();
        input.refuse("ON CONFLICT", "on", "conflict");
        return columns;
    }

    private Map<String, String> withClause(ColumnReader.Columns columns) {
        Map<String, String> with = new LinkedHashMap<>(options.withClause());
        with.putAll(columns.watermark());
        return with;
    }

    private boolean icebergEngine() {
        if (!input.accept("engine")) {
            return false;
        }
        input.accept(GrammarConstants.EQ);
        SqlParserPos position = input.peek().position();
        String engine = options.value();
        if (!Ascii.equalsIgnoreCase(engine, "iceberg")) {
            throw Errors.at(
                    position,
                    ErrorCode.NOT_SUPPORTED,
                    "engine \"" + engine + "\" is not supported; the only one is iceberg");
        }
        return true;
    }

    private Statement.Create view(Name name, boolean orReplace, boolean ifNotExists) {
        List<String> columns = columnNames();
        Map<String, String> with = options.withClause();
        input.expect("as");
        return new Statement.CreateView(
                name, orReplace, ifNotExists, with, new Query(input.query(), columns, emitsOnClose()));
    }

    private Statement.Create plainView(Name name, boolean orReplace, boolean ifNotExists) {
        List<String> columns = columnNames();
        input.expect("as");
        String query = text.from(input.peek().position());
        return new Statement.CreatePlainView(
                name, orReplace, ifNotExists, new Query(input.query(), columns, false), query);
    }

    private Statement.Create sink(Name name, boolean ifNotExists) {
        Name into = input.accept("into") ? input.name() : null;
        List<String> columns = columnNames();
        SqlNode query;
        if (input.accept("from")) {
            query = everythingIn(input.qualifiedIdentifier());
        } else if (input.accept("as")) {
            query = input.query();
        } else {
            throw input.expected("FROM or AS");
        }
        Query emitting = new Query(query, columns, emitsOnClose());
        return new Statement.CreateSink(name, ifNotExists, options.withClause(), options.rowFormat(), emitting, into);
    }

    private boolean emitsOnClose() {
        return input.accept("emit", "on", "window", "close");
    }

    private List<String> columnNames() {
        return input.at(GrammarConstants.LPAREN)
                ? List.copyOf(SqlIdentifier.simpleNames(input.columnList()))
                : List.of();
    }

    private static SqlNode everythingIn(SqlIdentifier relation) {
        SqlParserPos position = relation.getParserPosition();
        SqlNodeList star = new SqlNodeList(List.of(SqlIdentifier.star(position)), position);
        return new SqlSelect(position, null, star, relation, null, null, null, null, null, null, null, null, null);
    }
}
