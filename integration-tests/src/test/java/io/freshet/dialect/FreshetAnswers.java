package io.freshet.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.expression.HostFunctions;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.sql.QueryContext;
import io.freshet.sql.QueryPlanner;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.Relations;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.parser.StatementParser;
import io.freshet.sql.statement.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Plans an expression over the sample as a view's, and computes it with the engine's evaluator. */
record FreshetAnswers(Dialect dialect) implements Relations {
    private static final RelationInfo SAMPLE =
            new RelationInfo("sample", "public", "sample", Sample.schema(), null, false, false);
    private static final Delta ROWS = Sample.rows();

    /** A row's value is a failure if any part of it fails. */
    Answer scalar(String sql) {
        try {
            Plan plan = plan("SELECT " + sql + " AS x, id FROM sample", null);
            Type type = plan.schema().field(0).type();
            Set<Object> failed = new HashSet<>();
            SimpleStep step = new SimpleStep(1, true, false);
            Column values = run(plan.root(), ROWS, step).column(0);
            for (int row = 0; row < Sample.ROWS && !step.errors().isEmpty(); row++) {
                SimpleStep alone = new SimpleStep(1, true, false);
                if (run(plan.root(), ROWS.take(new int[] {row}, 1), alone).size() == 1
                        && !alone.errors().isEmpty()) {
                    failed.add(row);
                }
            }
            return new Answer(
                    type.toString(),
                    IntStream.range(0, Sample.ROWS)
                            .mapToObj(row -> failed.contains(row)
                                    ? Answer.FAILURE
                                    : Answer.text(JavaValues.get(type, values, row)))
                            .toList());
        } catch (FreshetException e) {
            return Answer.refusal(e);
        }
    }

    /** The SQL that the host is handed for a call over plain columns, with their names put back. */
    String handedOver(String sql) {
        HostFunctions echo = new HostFunctions() {
            @Override
            public String host() {
                return "Echo";
            }

            @Override
            public Resolved resolve(Request request) {
                return new Resolved(Type.VARCHAR, request.sql());
            }
        };
        Plan plan = plan("SELECT " + sql + " AS x FROM sample", echo);
        assertThat(plan.requiredHost()).as(sql).isPresent();
        List<Expression> arguments =
                ((Expression.Call) plan.root().expressions().get(0)).arguments();
        List<String> names =
                SAMPLE.columns().select(plan.scans().get(0).columns()).names();
        return Pattern.compile("\\bc(\\d)\\b")
                .matcher(((Expression.Literal) Iterables.getLast(arguments)).text())
                .replaceAll(column ->
                        names.get(((Expression.ColumnRef) arguments.get(Integer.parseInt(column.group(1)))).index()));
    }

    private Plan plan(String query, @Nullable HostFunctions host) {
        QueryContext context = new QueryContext(
                dialect, QueryContext.CATALOG, "public", Sample.ZONE, Set.of(QueryContext.CATALOG), host);
        Statement.Select select =
                (Statement.Select) StatementParser.parse(ScriptStatement.of(query), dialect, context.catalogNames());
        return new QueryPlanner(this, context).view(select.query());
    }

    private static Delta run(PlanNode node, Delta rows, Step step) {
        if (node instanceof PlanNode.Scan scan) {
            return rows.withColumns(rows.columns(scan.columns()));
        }
        Delta input = run(node.inputs().get(0), rows, step);
        return input.withColumns(
                Evaluator.compile(node.expressions(), Sample.ZONE).evaluate(input, step));
    }

    @Override
    public Optional<RelationInfo> find(String schema, String name) {
        return Optional.of(SAMPLE);
    }

    @Override
    public RelationInfo byId(String id) {
        return SAMPLE;
    }

    @Override
    public List<RelationInfo> all() {
        return List.of(SAMPLE);
    }
}
