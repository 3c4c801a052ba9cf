package io.freshet.sql.syntax;

import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/**
 * Clauses that Calcite's tree has no place for. Each is put, as a name that no query can spell, into a list that the tree
 * does have.
 */
public enum Mark {
    /** A call of the expressions, as the first item of the select list. */
    DISTINCT_ON,
    /** The first value of a query of its own, between two copies of the set operator. The columns of BY follow it. */
    CORRESPONDING,
    /** The last key of ORDER BY. */
    WITH_TIES,
    /** The last argument of a table function. */
    WITH_ORDINALITY;

    /** A statement is valid Unicode, and so holds no lone surrogate. */
    public String spelling() {
        return Character.MIN_LOW_SURROGATE + name();
    }

    public boolean is(SqlNode node) {
        return node instanceof SqlIdentifier name
                ? name.names.equals(List.of(spelling()))
                : node instanceof SqlCall call && call.getOperator().getName().equals(spelling());
    }

    public boolean ends(List<SqlNode> nodes) {
        return !nodes.isEmpty() && is(nodes.get(nodes.size() - 1));
    }

    /** A list without this mark at its end. */
    public List<SqlNode> strip(List<SqlNode> nodes) {
        return ends(nodes) ? nodes.subList(0, nodes.size() - 1) : nodes;
    }
}
