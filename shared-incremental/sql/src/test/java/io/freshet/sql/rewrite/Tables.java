package io.freshet.sql.rewrite;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.Relations;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A few relations, each named by its id. */
final class Tables implements Relations {
    private final Map<String, RelationInfo> byId = new LinkedHashMap<>();

    /** Adds an append-only relation with no key. */
    Logical stream(String name, String... columns) {
        return add(new RelationInfo(name, "public", name, schema(columns), null, true, false));
    }

    /** Adds a relation that can change, whose key is its first column. */
    Logical view(String name, String... columns) {
        return add(new RelationInfo(name, "public", name, schema(columns), List.of(0), false, false));
    }

    /** As {@link #view}, with a key that must be checked. */
    Logical table(String name, String... columns) {
        return add(new RelationInfo(name, "public", name, schema(columns), List.of(0), false, true));
    }

    Plan optimize(Logical query) {
        List<Type> types = query.node().types();
        List<Field> fields = IntStream.range(0, types.size())
                .mapToObj(column -> new Field(query.names().get(column), types.get(column)))
                .toList();
        return Optimizer.optimize(query.node(), new Schema(fields), this, "UTC");
    }

    @Override
    public Optional<RelationInfo> find(String schema, String name) {
        return Optional.ofNullable(byId.get(name));
    }

    @Override
    public RelationInfo byId(String id) {
        return requireNonNull(byId.get(id));
    }

    @Override
    public List<RelationInfo> all() {
        return List.copyOf(byId.values());
    }

    private Logical add(RelationInfo relation) {
        byId.put(relation.id(), relation);
        Schema columns = relation.columns();
        return new Logical(
                new PlanNode.Scan(relation.id(), Nodes.range(0, columns.size()), columns.types()),
                columns.names().stream()
                        .map(column -> relation.name() + "." + column)
                        .toList());
    }

    /** Columns are INTEGER, but for those called {@code big} and {@code ratio}. */
    private static Schema schema(String... columns) {
        Map<String, Type> special = Map.of("big", Type.BIGINT, "ratio", Type.DOUBLE);
        return new Schema(Stream.of(columns)
                .map(name -> new Field(name, special.getOrDefault(name, Type.INTEGER)))
                .toList());
    }
}
