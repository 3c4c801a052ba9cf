package io.freshet.sql.dialect;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.sql.syntax.TypeNames;
import io.freshet.sql.syntax.WrittenType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;

/** What Trino's and Spark's rules share: each is a set of conversions, and tables of operators and functions. */
abstract class HostRules<C extends Conversions> implements DialectRules {
    final C conversions;
    final FunctionTable operators;
    final FunctionTable functions;

    private final Dialect dialect;

    HostRules(Dialect dialect, C conversions) {
        this.dialect = dialect;
        this.conversions = conversions;
        operators = new FunctionTable(conversions::cast);
        functions = new FunctionTable(conversions::cast);
        CommonForms.addOperators(operators, conversions);
        CommonForms.addFunctions(functions, conversions);
    }

    @Override
    public final String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    @Override
    public final Expression number(BigDecimal value, boolean hasExponent) {
        return Literals.number(value);
    }

    @Override
    public final Term string(String content) {
        return Terms.text(content);
    }

    @Override
    public final WrittenType type(SqlNode name) {
        return TypeNames.written(name, dialect);
    }

    @Override
    public final Term typedLiteral(String text, WrittenType type) {
        return conversions.literal(text, type.type());
    }

    @Override
    public final Term cast(Term value, Type target) {
        return conversions.cast(value, target);
    }

    @Override
    public final Optional<Type> commonType(List<Type> types) {
        return conversions.commonType(types);
    }

    @Override
    public final Set<String> functionNames() {
        return functions.names();
    }
}
