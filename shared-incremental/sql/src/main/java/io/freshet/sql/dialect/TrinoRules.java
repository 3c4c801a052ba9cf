package io.freshet.sql.dialect;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.sql.syntax.TypeNames;
import io.freshet.sql.syntax.WrittenType;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;

/** Trino's meaning. Trino has checked the query before it gets here, so what it would refuse is not always refused. */
final class TrinoRules implements DialectRules {
    private final TrinoConversions conversions;
    private final FunctionTable operators;
    private final FunctionTable functions;

    TrinoRules(ZoneId zone) {
        conversions = new TrinoConversions(zone);
        operators = new FunctionTable(conversions::cast);
        functions = new FunctionTable(conversions::cast);
        CommonForms.addOperators(operators, conversions);
        CommonForms.addFunctions(functions, conversions);
        new TrinoOperators(conversions).addTo(operators, functions);
        new TrinoTimes(conversions).addTo(operators, functions);
        new TrinoContainers(conversions).addTo(operators, functions);
        TrinoNumbers.addTo(functions);
        TrinoTexts.addTo(operators, functions);
    }

    @Override
    public String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    @Override
    public String columnName(SqlNode expression, int position) {
        return ColumnNames.trino(expression, position);
    }

    @Override
    public boolean nullsFirst(boolean descending) {
        return false;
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
        return TypeNames.written(name, Dialect.TRINO);
    }

    @Override
    public Term typedLiteral(String text, WrittenType type) {
        return conversions.literal(text, type.type());
    }

    @Override
    public Term cast(Term value, WrittenType target, boolean lenient) {
        Term result = conversions.cast(value, target);
        return lenient ? Terms.quiet(result, List.of(value)) : result;
    }

    @Override
    public Term cast(Term value, Type target) {
        return conversions.cast(value, target);
    }

    @Override
    public Expression assign(Term value, Type target) {
        return cast(value, target).expression();
    }

    @Override
    public Optional<Type> commonType(List<Type> types) {
        return conversions.commonType(types);
    }

    @Override
    public Set<String> infixOperators() {
        return Set.of("||");
    }

    @Override
    public Term operator(String name, List<Term> operands) {
        return operators.call(name, operands);
    }

    @Override
    public Set<String> functionNames() {
        return functions.names();
    }

    @Override
    public Optional<String> missing(String function) {
        return Optional.of("function \"" + function + "\" is not supported");
    }

    @Override
    public Term function(String name, List<Term> arguments) {
        return functions.call(name, arguments);
    }

    @Override
    public Set<String> aggregateNames() {
        return Aggregates.trino(conversions, (function, arguments, result) -> Term.NULL.expression())
                .names();
    }

    @Override
    public Term aggregate(String name, List<Term> arguments, Aggregator aggregator) {
        return Aggregates.trino(conversions, aggregator).call(name, arguments);
    }
}
