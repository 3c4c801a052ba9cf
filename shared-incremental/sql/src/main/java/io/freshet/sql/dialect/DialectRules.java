package io.freshet.sql.dialect;

import io.freshet.engine.FreshetException;
import io.freshet.engine.aggregate.AggregateFunctions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.sql.QueryContext;
import io.freshet.sql.syntax.WrittenType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;

/**
 * The decisions on which hosts differ. The binder knows the shape of a query, and asks its dialect for every type and
 * function. A refusal is a {@link FreshetException} without a position, which the binder adds.
 */
public interface DialectRules {
    static DialectRules of(QueryContext context) {
        return switch (context.dialect()) {
            case POSTGRES -> new PostgresRules();
            case TRINO -> new TrinoRules(context.zone());
            case SPARK, SPARK_ANSI -> new SparkRules(context);
        };
    }

    /** Adds a call of one of the engine's aggregate functions to a query, and gives its result. */
    interface Aggregator {
        /** A sum or an average of exact numbers may be given any exact type that keeps its argument's places. */
        Expression add(String function, List<Expression> arguments, Type result);

        default Expression add(String function, List<Expression> arguments) {
            return add(
                    function,
                    arguments,
                    AggregateFunctions.resultType(
                            function, arguments.stream().map(Expression::type).toList()));
        }
    }

    /** The form in which names of columns and aliases are compared. */
    String fold(String name);

    /** The name of a result column that has no alias. Positions count from 0. */
    String columnName(SqlNode expression, int position);

    /** Whether HAVING, and a later item of the select list, may use an alias that is no column of the input. */
    default boolean reusesAliases() {
        return false;
    }

    /** Whether a column that USING merges has the common type of the two, and not that of the one whose value it takes. */
    default boolean widensUsingColumns() {
        return true;
    }

    /** Whether {@code ROW(a, b) IS NULL} tests the members. */
    default boolean testsMembersForNull() {
        return false;
    }

    boolean nullsFirst(boolean descending);

    /** The type of {@code row_number}, {@code rank}, {@code dense_rank} or {@code ntile}. */
    default Type rankType(String function) {
        return Type.BIGINT;
    }

    Expression number(BigDecimal value, boolean hasExponent);

    Term string(String content);

    /** The type that a cast names. Its errors have a position. */
    WrittenType type(SqlNode name);

    /** A literal such as {@code DATE '2025-01-31'}. */
    Term typedLiteral(String text, WrittenType type);

    /** A cast that the query spells out. A lenient one is NULL where it would fail. */
    Term cast(Term value, WrittenType target, boolean lenient);

    /** The conversion of a value to a type that {@link #commonType} chose. */
    Term cast(Term value, Type target);

    /** The conversion of a value that is stored in a column. */
    Expression assign(Term value, Type target);

    /** The type of a column of VALUES or UNION that holds all of these. */
    Optional<Type> commonType(List<Type> types);

    /** The operators that it has besides those of arithmetic and comparison. */
    Set<String> infixOperators();

    /** An operator or a special form, by its symbol or its name in the engine, such as {@code /} or {@code case}. */
    Term operator(String name, List<Term> operands);

    /** The scalar functions that Freshet itself evaluates. */
    Set<String> functionNames();

    /** The start of the refusal of a function that is not among the names; absent if the host may know it. */
    Optional<String> missing(String function);

    Term function(String name, List<Term> arguments);

    Set<String> aggregateNames();

    /** A call of one of {@link #aggregateNames}, as an expression over any number of the engine's aggregates. */
    Term aggregate(String name, List<Term> arguments, Aggregator aggregator);
}
