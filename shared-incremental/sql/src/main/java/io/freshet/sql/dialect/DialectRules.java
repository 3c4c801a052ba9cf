package io.freshet.sql.dialect;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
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
    /** The shell's dialect. */
    DialectRules POSTGRES = new PostgresRules();

    /** Adds a call of one of the engine's aggregate functions to a query, and gives its result. */
    interface Aggregator {
        Expression add(String function, List<Expression> arguments);
    }

    /** The form in which names of columns and aliases are compared. */
    String fold(String name);

    /** The name of a result column that has no alias. Positions count from 0. */
    String columnName(SqlNode expression, int position);

    boolean nullsFirst(boolean descending);

    Expression number(BigDecimal value, boolean hasExponent);

    Term string(String content);

    /** The type that a cast names. Its errors have a position. */
    Type type(SqlNode name);

    Expression cast(Term value, Type target);

    /** The conversion of a value that is stored in a column. */
    Expression assign(Term value, Type target);

    /** The type of a column of VALUES or UNION that holds all of these. */
    Optional<Type> commonType(List<Type> types);

    /** An operator or a special form, by its symbol or its name in the engine, such as {@code /} or {@code case}. */
    Expression operator(String name, List<Term> operands);

    Set<String> functionNames();

    /** A call of one of {@link #functionNames}. */
    Expression function(String name, List<Term> arguments);

    Set<String> aggregateNames();

    /** A call of one of {@link #aggregateNames}, as an expression over any number of the engine's aggregates. */
    Expression aggregate(String name, List<Term> arguments, Aggregator aggregator);
}
