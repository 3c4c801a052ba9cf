package io.freshet.sql.dialect;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.aggregate.AggregateFunctions;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.sql.syntax.TypeNames;
import io.freshet.sql.syntax.WrittenType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;

/** PostgreSQL's meaning, which for nearly every function is the engine's own. */
final class PostgresRules implements DialectRules {
    /** What the engine calls the forms that SQL spells with keywords or symbols. */
    private static final ImmutableSet<String> SPECIAL_FORMS = ImmutableSet.of(
            "and",
            "or",
            "not",
            "case",
            "cast",
            "in",
            "array",
            "row",
            "field",
            "element",
            "negate",
            "is_null",
            "is_not_null",
            "is_true",
            "is_false",
            "is_distinct_from",
            "is_not_distinct_from");

    private static final ImmutableSet<String> FUNCTIONS = Stream.of(Functions.names(), PostgresShorthands.FUNCTIONS)
            .flatMap(Set::stream)
            .filter(name -> Character.isLetter(name.charAt(0)) && !SPECIAL_FORMS.contains(name))
            .collect(ImmutableSet.toImmutableSet());

    /** The parser has already lowered what was not quoted. */
    @Override
    public String fold(String name) {
        return name;
    }

    @Override
    public String columnName(SqlNode expression, int position) {
        return PostgresColumnNames.of(expression);
    }

    @Override
    public Type rankType(String function) {
        return function.equals("ntile") ? Type.INTEGER : Type.BIGINT;
    }

    @Override
    public boolean reusesAliases() {
        return true;
    }

    @Override
    public boolean nullsFirst(boolean descending) {
        return descending;
    }

    @Override
    public Expression number(BigDecimal value, boolean hasExponent) {
        if (!hasExponent && value.scale() == 0 && value.unscaledValue().bitLength() < Long.SIZE) {
            return new Expression.Literal(
                    value.toString(), value.unscaledValue().bitLength() < Integer.SIZE ? Type.INTEGER : Type.BIGINT);
        }
        BigDecimal exact = digits(value) > Type.MAX_PRECISION ? value.stripTrailingZeros() : value;
        if (digits(exact) <= Type.MAX_PRECISION) {
            return new Expression.Literal(
                    exact.toPlainString(), Type.decimal((int) digits(exact), Math.max(0, exact.scale())));
        }
        if (!hasExponent) {
            throw new FreshetException(
                    ErrorCode.OUT_OF_RANGE,
                    "a decimal has at most " + Type.MAX_PRECISION
                            + " digits; for a DOUBLE PRECISION, add an exponent such as e0");
        }
        return cast(string(value.toString()), Type.DOUBLE).expression();
    }

    private static long digits(BigDecimal value) {
        return Math.max(0, (long) value.precision() - value.scale()) + Math.max(0, value.scale());
    }

    @Override
    public Term string(String content) {
        return new Term(new Expression.Literal(content, Type.VARCHAR), true, Detail.STORED);
    }

    @Override
    public WrittenType type(SqlNode name) {
        return TypeNames.written(name, Dialect.POSTGRES);
    }

    @Override
    public Term typedLiteral(String text, WrittenType type) {
        return cast(string(text), type.type());
    }

    @Override
    public Term cast(Term value, WrittenType target, boolean lenient) {
        return cast(value, target.type());
    }

    @Override
    public Term cast(Term value, Type target) {
        return Term.of(Functions.cast(value.expression(), target));
    }

    @Override
    public Expression assign(Term value, Type target) {
        return value.untyped()
                ? Functions.cast(value.expression(), target)
                : Functions.assign(value.expression(), target);
    }

    @Override
    public Optional<Type> commonType(List<Type> types) {
        return Functions.commonType(types);
    }

    @Override
    public Set<String> infixOperators() {
        return Set.of(
                "||", "^", "~", "~*", "!~", "!~*", "&", "|", "#", "<<", ">>", "->", "->>", "#>", "#>>", "#-", "@>",
                "<@", "&&", "?", "?|", "?&");
    }

    @Override
    public Term operator(String name, List<Term> operands) {
        Set<Integer> untyped = IntStream.range(0, operands.size())
                .filter(index -> operands.get(index).untyped())
                .boxed()
                .collect(Collectors.toSet());
        return Term.of(Functions.call(
                name.equals("^") ? "power" : name,
                operands.stream().map(Term::expression).toList(),
                untyped));
    }

    @Override
    public Set<String> functionNames() {
        return FUNCTIONS;
    }

    @Override
    public Optional<String> missing(String function) {
        return Optional.of("function \"" + function + "\" does not exist");
    }

    @Override
    public boolean testsMembersForNull() {
        return true;
    }

    @Override
    public Term function(String name, List<Term> arguments) {
        return PostgresShorthands.function(name, arguments, this);
    }

    @Override
    public Set<String> aggregateNames() {
        return Sets.union(AggregateFunctions.names(), PostgresShorthands.AGGREGATES);
    }

    @Override
    public Term aggregate(String name, List<Term> arguments, Aggregator aggregator) {
        return PostgresShorthands.aggregate(name, arguments, aggregator, this);
    }
}
