package io.freshet.sql.dialect;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.sql.syntax.WrittenType;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;

/** Trino's meaning. Trino has checked the query before it gets here, so what it would refuse is not always refused. */
final class TrinoRules extends HostRules<TrinoConversions> {

    TrinoRules(ZoneId zone) {
        super(Dialect.TRINO, new TrinoConversions(zone));
        new TrinoOperators(conversions).addTo(operators, functions);
        new TrinoTimes(conversions).addTo(operators, functions);
        new TrinoContainers(conversions).addTo(operators, functions);
        TrinoNumbers.addTo(functions);
        TrinoTexts.addTo(operators, functions);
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
    public Term cast(Term value, WrittenType target, boolean lenient) {
        Term result = conversions.cast(value, target);
        return lenient ? Terms.quiet(result, List.of(value)) : result;
    }

    @Override
    public Expression assign(Term value, Type target) {
        return cast(value, target).expression();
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
