package io.freshet.sql.dialect;

import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.sql.QueryContext;
import io.freshet.sql.syntax.TypeNames;
import io.freshet.sql.syntax.WrittenType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;

/** Spark's meaning, in or out of ANSI mode. A call that no table here answers exactly goes to Spark itself. */
final class SparkRules implements DialectRules {
    private final boolean ansi;
    private final SparkConversions conversions;
    private final SparkFallback fallback;
    private final FunctionTable operators;
    private final FunctionTable functions;

    SparkRules(QueryContext context) {
        ansi = context.dialect() == Dialect.SPARK_ANSI;
        conversions = new SparkConversions(context.zone(), ansi);
        fallback = new SparkFallback(context.functions(), context.zone());
        operators = new FunctionTable(conversions::cast);
        functions = new FunctionTable(conversions::cast);
        CommonForms.addOperators(operators, conversions);
        CommonForms.addFunctions(functions, conversions);
        new SparkOperators(conversions).addTo(operators, functions);
        new SparkTimes(conversions).addTo(operators, functions);
        new SparkNumbers(conversions).addTo(functions);
        SparkTexts.addTo(operators, functions, conversions);
    }

    @Override
    public String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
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
    public Expression number(BigDecimal value, boolean hasExponent) {
        return Literals.number(value);
    }

    @Override
    public Term string(String content) {
        return Terms.text(content);
    }

    @Override
    public WrittenType type(SqlNode name) {
        return TypeNames.written(name, Dialect.SPARK);
    }

    @Override
    public Term typedLiteral(String text, WrittenType type) {
        return conversions.literal(text, type.type());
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

    @Override
    public Term cast(Term value, Type target) {
        return conversions.cast(value, target);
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
    public Optional<Type> commonType(List<Type> types) {
        return conversions.commonType(types);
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
    public Set<String> functionNames() {
        return functions.names();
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
