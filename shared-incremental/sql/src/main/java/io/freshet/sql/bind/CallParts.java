package io.freshet.sql.bind;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import io.freshet.sql.dialect.DialectRules;
import io.freshet.sql.syntax.Errors;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.jspecify.annotations.Nullable;

/** A call of a function, and the clauses that may follow its arguments. */
record CallParts(
        SqlCall call,
        List<SqlNode> order,
        boolean ignoresNulls,
        @Nullable SqlNode filter,
        @Nullable SqlNode over) {
    private static final Set<SqlKind> CLAUSES =
            Set.of(SqlKind.OVER, SqlKind.FILTER, SqlKind.WITHIN_GROUP, SqlKind.IGNORE_NULLS, SqlKind.RESPECT_NULLS);

    static boolean isCall(SqlNode node) {
        return node instanceof SqlCall call
                && (call.getOperator() instanceof SqlFunction || CLAUSES.contains(call.getKind()));
    }

    static CallParts of(SqlCall written) {
        Map<SqlKind, SqlNode> clauses = new EnumMap<>(SqlKind.class);
        SqlCall call = written;
        while (CLAUSES.contains(call.getKind()) && isCall(call.operand(0))) {
            clauses.put(call.getKind(), Iterables.getLast(call.getOperandList()));
            call = call.operand(0);
        }
        if (!(call.getOperator() instanceof SqlFunction)) {
            throw Refusals.of(call);
        }
        return new CallParts(
                call,
                (SqlNodeList) clauses.getOrDefault(SqlKind.WITHIN_GROUP, SqlNodeList.EMPTY),
                clauses.containsKey(SqlKind.IGNORE_NULLS),
                clauses.get(SqlKind.FILTER),
                clauses.get(SqlKind.OVER));
    }

    /** The function's name in the dialect's form, with any schema but {@code pg_catalog}. */
    String name(DialectRules dialect) {
        SqlIdentifier written = ((SqlFunction) call.getOperator()).getSqlIdentifier();
        if (written == null) {
            return Ascii.toLowerCase(call.getOperator().getName());
        }
        List<String> parts = written.names;
        return dialect.fold(
                parts.size() == 2 && parts.get(0).equals("pg_catalog") ? parts.get(1) : String.join(".", parts));
    }

    boolean distinct() {
        SqlLiteral quantifier = call.getFunctionQuantifier();
        return quantifier != null && quantifier.getValue() == SqlSelectKeyword.DISTINCT;
    }

    /** The arguments of an aggregate, of which {@code count(*)} has none. */
    List<SqlNode> aggregated(String name) {
        List<SqlNode> written = call.getOperandList();
        if (name.equals("count") && written.isEmpty()) {
            throw Errors.invalid(call, "count takes an argument; to count rows, write count(*)");
        }
        if (distinct() && name.equals("count_if")) {
            throw Errors.unsupported(call, "DISTINCT in " + name + "()");
        }
        boolean star = name.equals("count")
                && !distinct()
                && written.size() == 1
                && written.get(0) instanceof SqlIdentifier only
                && only.names.equals(List.of(""));
        return star ? List.of() : written;
    }

    /** The first of the clauses that only an aggregate takes. */
    Optional<String> aggregateClause() {
        return Optional.ofNullable(
                distinct() ? "DISTINCT" : filter != null ? "FILTER" : order.isEmpty() ? null : "ORDER BY");
    }
}
