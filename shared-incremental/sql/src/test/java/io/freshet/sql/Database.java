package io.freshet.sql;

import com.google.common.io.Resources;
import io.freshet.engine.data.Delta;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.parser.StatementParser;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.Statement;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tables in memory, on which statements run through the parser, the planner and the engine's operators. */
final class Database implements Relations {
    private final Map<String, RelationInfo> relations = new LinkedHashMap<>();
    private final Map<String, Delta> contents = new HashMap<>();
    private final Map<String, StoredQuery> views = new HashMap<>();
    private final Map<String, List<StoredFunction>> functions = new HashMap<>();
    private final Path scratch;
    private QueryContext context = QueryContext.of(Dialect.POSTGRES, "public", ZoneOffset.UTC);

    Database(Path scratch) {
        this.scratch = scratch;
    }

    /** The statements of a script among this package's resources. */
    static List<String> script(String name) throws IOException {
        String text = Resources.toString(Database.class.getResource(name), StandardCharsets.UTF_8);
        return Stream.of(text.replaceAll("(?m)^--.*", "").split(";"))
                .map(String::strip)
                .filter(statement -> !statement.isEmpty())
                .toList();
    }

    /** Reads the queries that follow in another context. */
    Database in(QueryContext other) {
        context = other;
        return this;
    }

    QueryPlanner planner() {
        return new QueryPlanner(this, context);
    }

    private Statement parseInContext(String sql) {
        return StatementParser.parse(ScriptStatement.of(sql), context.dialect(), context.catalogNames());
    }

    Plan view(String query) {
        return planner()
                .view(((Statement.CreateView) parseInContext("CREATE MATERIALIZED VIEW v AS\n" + query)).query());
    }

    Selection select(String query) {
        return planner().select(((Statement.Select) parseInContext(query)).query());
    }

    /** The result's values as text, in which NULL is null. */
    List<List<String>> query(String query) {
        Selection selection = select(query);
        return text(run(selection), selection.plan().schema().types().subList(0, selection.visibleColumns()));
    }

    void define(String name, StoredQuery view) {
        views.put(name, view);
    }

    void define(String name, StoredFunction function) {
        functions.computeIfAbsent(name, added -> new ArrayList<>()).add(function);
    }

    @Override
    public Optional<StoredQuery> plainView(String schema, String name) {
        return Optional.ofNullable(views.get(schema + "." + name));
    }

    @Override
    public List<StoredFunction> functions(String schema, String name) {
        return functions.getOrDefault(schema + "." + name, List.of());
    }

    /** Every table's rows as they are now, by its id. */
    Map<String, Delta> contents() {
        return Map.copyOf(contents);
    }

    private Delta run(Selection selection) {
        return Execution.sort(run(selection.plan().root()), selection);
    }

    private Delta run(PlanNode root) {
        try (Execution execution = new Execution(root, scratch)) {
            return Execution.net(root.types(), List.of(execution.step(contents)));
        }
    }

    static List<List<String>> text(Delta result, List<Type> types) {
        return IntStream.range(0, result.size())
                .mapToObj(row -> IntStream.range(0, types.size())
                        .mapToObj(column ->
                                TextForms.format(types.get(column), result.column(column), row, ZoneOffset.UTC))
                        .toList())
                .toList();
    }

    void execute(String sql) {
        Statement statement = parse(sql);
        if (statement instanceof Statement.CreateTable table) {
            create(table.name(), table.columns(), table.primaryKey().isEmpty() ? null : table.primaryKey(), false);
        } else if (statement instanceof Statement.CreateSource source) {
            create(source.name(), source.columns(), null, true);
        } else if (statement instanceof Statement.Insert insert) {
            RelationInfo table = table(insert.table());
            change(table, run(planner().insert(insert, table)));
        } else if (statement instanceof Statement.Update update) {
            RelationInfo table = table(update.table());
            Delta pairs = run(planner().update(update, table).root());
            int width = table.columns().size();
            change(table, pairs.withColumns(pairs.columns().subList(width, 2 * width)));
            change(table, pairs.negate());
        } else if (statement instanceof Statement.Delete delete) {
            RelationInfo table = table(delete.table());
            change(table, run(planner().delete(delete, table).root()).negate());
        } else {
            query(sql);
        }
    }

    static Statement parse(String sql) {
        return StatementParser.parse(ScriptStatement.of(sql));
    }

    RelationInfo table(Name name) {
        return find(name.schemaOr("public"), name.name()).orElseThrow();
    }

    private void create(Name name, Schema columns, List<Integer> key, boolean appendOnly) {
        String id = name.schemaOr("public") + "." + name.name();
        relations.put(id, new RelationInfo(id, name.schemaOr("public"), name.name(), columns, key, appendOnly, false));
        contents.put(id, Delta.concat(columns.types(), List.of()));
    }

    private void change(RelationInfo table, Delta change) {
        List<Type> types = table.columns().types();
        Delta leading = change.withColumns(change.columns().subList(0, types.size()));
        contents.put(table.id(), Execution.net(types, List.of(contents.get(table.id()), leading)));
    }

    @Override
    public Optional<RelationInfo> find(String schema, String name) {
        return Optional.ofNullable(relations.get(schema + "." + name));
    }

    @Override
    public RelationInfo byId(String id) {
        return relations.get(id);
    }

    @Override
    public List<RelationInfo> all() {
        return List.copyOf(relations.values());
    }
}
