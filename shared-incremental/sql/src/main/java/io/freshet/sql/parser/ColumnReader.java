package io.freshet.sql.parser;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.Spelling;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.statement.Include;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Reads the columns and constraints of one table or source. */
final class ColumnReader {
    record Columns(
            Schema schema,
            List<Integer> primaryKey,
            Map<String, String> watermark,
            List<String> keyNames,
            boolean wildcard,
            List<Include> includes) {}

    private final Input input;
    private final Map<String, Field> fields = new LinkedHashMap<>();
    private final Map<String, SqlParserPos> notNull = new LinkedHashMap<>();
    private List<SqlNode> key = List.of();
    private boolean wildcard;
    private Map<String, String> watermark = Map.of();

    ColumnReader(Input input) {
        this.input = input;
    }

    /** The list in parentheses, or no columns if none comes next, and then any INCLUDE clauses. */
    Columns columns() {
        if (input.accept(GrammarConstants.LPAREN)) {
            while (!input.accept(GrammarConstants.RPAREN)) {
                element();
                if (!input.accept(GrammarConstants.COMMA) && !input.at(GrammarConstants.RPAREN)) {
                    throw input.expected("\",\" or \")\"");
                }
            }
        }
        List<Include> includes = new ArrayList<>();
        while (input.accept("include")) {
            includes.add(include());
        }
        Schema schema = new Schema(List.copyOf(fields.values()));
        List<String> keyNames = new ArrayList<>();
        List<String> names = schema.names();
        List<Integer> primaryKey = new ArrayList<>();
        for (SqlNode column : key) {
            String name = ((SqlIdentifier) column).getSimple();
            keyNames.add(name);
            if (!fields.containsKey(name) && !wildcard && includes.isEmpty() && !fields.isEmpty()) {
                throw Errors.at(
                        column,
                        ErrorCode.NOT_FOUND,
                        "column \"" + name + "\" of the primary key does not exist" + Spelling.hint(name, names));
            }
            primaryKey.add(names.indexOf(name));
            notNull.remove(name);
        }
        if (!notNull.isEmpty()) {
            throw Errors.unsupported(
                    notNull.values().iterator().next(), "NOT NULL on a column outside the primary key");
        }
        return new Columns(
                schema,
                primaryKey.contains(-1) ? List.of() : List.copyOf(primaryKey),
                watermark,
                List.copyOf(keyNames),
                wildcard,
                List.copyOf(includes));
    }

    private Include include() {
        String part = new OptionReader(input).word("key, timestamp, partition, offset or header");
        String header = part.equals("header") && input.at(GrammarConstants.TEXT_LITERAL) ? input.take().image : null;
        Type type = input.at("varchar") || input.at("bytea") ? input.type() : null;
        return new Include(
                part, header, type, input.accept("as") ? input.identifier().getSimple() : null);
    }

    private void element() {
        if (!wildcard && input.accept(GrammarConstants.STAR)) {
            wildcard = true;
            return;
        }
        if (!watermark.isEmpty()) {
            input.refuse("a second WATERMARK", "watermark", "for");
        }
        if (input.accept("watermark", "for")) {
            watermark = WatermarkReader.read(input);
            return;
        }
        skipConstraintName();
        SqlParserPos start = input.peek().position();
        if (input.accept("primary", "key")) {
            setKey(input.columnList(), start);
            return;
        }
        refuseOtherConstraints();
        SqlIdentifier column = input.identifier();
        String name = column.getSimple();
        input.refuse("a generated column", "as");
        if (fields.put(name, new Field(name, input.type())) != null) {
            throw Errors.invalid(column, "column \"" + name + "\" is given more than once");
        }
        Limit.COLUMNS.check(fields.size(), column);
        constraints(column);
    }

    private void constraints(SqlIdentifier column) {
        while (true) {
            skipConstraintName();
            SqlParserPos start = input.peek().position();
            if (input.accept("primary", "key")) {
                setKey(List.of(column), start);
            } else if (input.accept("not", "null")) {
                notNull.put(column.getSimple(), start);
            } else if (!input.accept("null")) {
                refuseOtherConstraints();
                input.refuse("a column's DEFAULT", "default");
                input.refuse("a generated column", "as");
                input.refuse("a generated column", "generated");
                return;
            }
        }
    }

    private void skipConstraintName() {
        if (input.accept("constraint")) {
            input.identifier();
        }
    }

    private void refuseOtherConstraints() {
        input.refuse("a UNIQUE constraint", "unique");
        input.refuse("a CHECK constraint", "check");
        input.refuse("a foreign key", "foreign");
        input.refuse("a foreign key", "references");
    }

    private void setKey(List<SqlNode> columns, SqlParserPos position) {
        if (!key.isEmpty()) {
            throw Errors.at(
                    position,
                    ErrorCode.INVALID_STATEMENT,
                    "there can be only one primary key; for several columns write PRIMARY KEY (a, b)");
        }
        key = columns;
    }
}
