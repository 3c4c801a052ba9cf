package io.freshet.sql.dialect;

import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.sql.QueryContext;
import io.freshet.sql.syntax.WrittenType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;

/** Spark's meaning, in or out of ANSI mode. A call that no table here answers exactly goes to Spark itself. */
final class SparkRules extends HostRules<SparkConversions> {
    private final boolean ansi;
    private final SparkFallback fallback;

    SparkRules(QueryContext context) {
        super(Dialect.SPARK, new SparkConversions(context.zone(), context.dialect() == Dialect.SPARK_ANSI));
        ansi = context.dialect() == Dialect.SPARK_ANSI;
        fallback = new SparkFallback(context.functions(), context.zone());
        new SparkOperators(conversions).addTo(operators, functions);
        new SparkTimes(conversions).addTo(operators, functions);
        new SparkNumbers(conversions).addTo(functions);
        SparkTexts.addTo(operators, functions, conversions);
    }

    @Override
    public String columnName(SqlNode expression, int position) {
        return ColumnNames.spark(expression, position);
    }

    @Override
    public boolean reusesAliases() {
        return true;
    }

    @Override
    public boolean widensUsingColumns() {
        return false;
    }

    @Override
    public Type rankType(String function) {
        return Type.INTEGER;
    }

    @Override
    public boolean nullsFirst(boolean descending) {
        return !descending;
    }

    @Override
    public Term cast(Term value, WrittenType target, boolean lenient) {
        Term result = fallback.cast(
                value,
                target.type(),
                lenient,
                () -> lenient
                        ? Terms.quiet(conversions.inAnsiMode().cast(value, target.type()), List.of(value))
                        : conversions.cast(value, target.type()));
        // Beside a decimal, an integer literal has only its own digits, and a cast of one has its type's.
        return result.literal() != null && result.type().isInteger()
                ? Terms.call("cast", result.type(), result)
                : result;
    }

    /** Spark stores by ANSI's rules in either mode. As in the shell, a quoted literal is read as the column's type. */
    @Override
    public Expression assign(Term value, Type target) {
        Expression plain = Functions.assign(value.expression(), target);
        return value.type().isNumeric() && target.isNumeric()
                ? conversions.inAnsiMode().cast(value, target).expression()
                : plain;
    }

    @Override
    public Set<String> infixOperators() {
        return Set.of("||", "&", "|", "^", "<=>", "div", "rlike", "not rlike");
    }

    @Override
    public Term operator(String name, List<Term> operands) {
        return fallback.operator(name, operands, () -> operators.call(name, operands));
    }

    @Override
    public Optional<String> missing(String function) {
        return fallback.takes(function)
                ? Optional.empty()
                : Optional.of("function \"" + function + "\" is not supported");
    }

    @Override
    public Term function(String name, List<Term> arguments) {
        return fallback.function(name, arguments, () -> functions.call(name, arguments));
    }

    @Override
    public Set<String> aggregateNames() {
        return Aggregates.spark(conversions, (function, arguments, result) -> Term.NULL.expression(), ansi)
                .names();
    }

    @Override
    public Term aggregate(String name, List<Term> arguments, Aggregator aggregator) {
        return Aggregates.spark(conversions, aggregator, ansi).call(name, arguments);
    }
}
