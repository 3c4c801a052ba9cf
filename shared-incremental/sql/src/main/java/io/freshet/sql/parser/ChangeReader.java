package io.freshet.sql.parser;

import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.Query;
import io.freshet.sql.statement.Statement;
import io.freshet.sql.syntax.Errors;
import org.apache.calcite.sql.SqlDelete;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUpdate;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Reads what follows INSERT, UPDATE and DELETE. */
final class ChangeReader {
    private final Input input;

    ChangeReader(Input input) {
        this.input = input;
    }

    Statement insert() {
        input.expect("into");
        SqlIdentifier table = input.qualifiedIdentifier();
        SqlNodeList columns = atColumnList() ? input.columnList() : SqlNodeList.EMPTY;
        input.refuse("DEFAULT VALUES", "default");
        Query query = new Query(input.query());
        input.refuse("ON CONFLICT", "on", "conflict");
        return returning(new Statement.Insert(Name.of(table), columns, query), table, null);
    }

    Statement update() {
        SqlIdentifier table = input.qualifiedIdentifier();
        SqlIdentifier alias = input.at("set") ? null : alias();
        input.expect("set");
        SqlNodeList columns = new SqlNodeList(input.peek().position());
        SqlNodeList values = new SqlNodeList(input.peek().position());
        do {
            if (input.at(GrammarConstants.LPAREN)) {
                throw Errors.unsupported(input.peek().position(), "assigning to a list of columns");
            }
            columns.add(input.identifier());
            input.expect(GrammarConstants.EQ);
            values.add(input.assignedValue());
        } while (input.accept(GrammarConstants.COMMA));
        input.refuse("UPDATE with FROM", "from");
        return returning(
                new Statement.Update(
                        Name.of(table),
                        new SqlUpdate(table.getParserPosition(), table, columns, values, where(), null, alias)),
                table,
                alias);
    }

    Statement delete() {
        input.expect("from");
        SqlIdentifier table = input.qualifiedIdentifier();
        SqlIdentifier alias = alias();
        input.refuse("DELETE with USING", "using");
        return returning(
                new Statement.Delete(
                        Name.of(table), new SqlDelete(table.getParserPosition(), table, where(), null, alias)),
                table,
                alias);
    }

    /** Tells a list of columns from a query in parentheses. */
    private boolean atColumnList() {
        return input.at(GrammarConstants.LPAREN)
                && switch (input.peek(1).kind) {
                    case GrammarConstants.SELECT,
                            GrammarConstants.WITH,
                            GrammarConstants.VALUES,
                            GrammarConstants.LPAREN -> false;
                    default -> true;
                };
    }

    private @Nullable SqlIdentifier alias() {
        return input.accept("as") || input.at(GrammarConstants.IDENTIFIER) ? input.identifier() : null;
    }

    private @Nullable SqlNode where() {
        return input.accept("where") ? input.expression() : null;
    }

    private Statement returning(Statement change, SqlIdentifier table, @Nullable SqlIdentifier tableAlias) {
        SqlParserPos position = input.peek().position();
        if (!input.accept("returning")) {
            return change;
        }
        SqlNodeList items = new SqlNodeList(position);
        do {
            items.add(
                    input.accept(GrammarConstants.STAR)
                            ? SqlIdentifier.star(position)
                            : aliased(input.expression(), alias()));
        } while (input.accept(GrammarConstants.COMMA));
        return new Statement.Returning(
                change,
                new Query(new SqlSelect(
                        position,
                        null,
                        items,
                        aliased(table, tableAlias),
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null)));
    }

    private static SqlNode aliased(SqlNode node, @Nullable SqlIdentifier alias) {
        return alias == null ? node : SqlStdOperatorTable.AS.createCall(node.getParserPosition(), node, alias);
    }
}
