package io.freshet.runtime.definition;

import io.freshet.engine.plan.Plan;
import io.freshet.engine.type.Field;
import io.freshet.sql.parser.DefinitionText;
import io.freshet.sql.rewrite.ColumnChanges;
import java.util.List;
import java.util.Optional;

/**
 * Carries a relation's new column into the sinks that select {@code *} from it. Each keeps its state and its place in
 * the input, and its table gains the column when it is next opened. Views keep the columns that they have.
 */
public final class NewColumns {
    private NewColumns() {}

    /**
     * The definitions with those sinks widened.
     *
     * @param definitions in which the column is the relation's last, and NULL in every row that a sink has read
     */
    public static Definitions reachSinks(Definitions definitions, String relationId, Field column) {
        int position = ((Definition.Relation) definitions.require(relationId))
                .columns()
                .indexOf(column.name());
        Definitions result = definitions;
        for (SinkDefinition sink : sinksOfAllColumns(definitions, relationId)) {
            Optional<Plan> plan = ColumnChanges.passing(sink.plan(), position, column);
            if (plan.isPresent()) {
                result = result.replacing(sink.replanned(plan.get(), sink.revision()), List.of());
            }
        }
        return result;
    }

    /** The sinks that were written to have all of a relation's columns, and whose table is their own. */
    public static List<SinkDefinition> sinksOfAllColumns(Definitions definitions, String relationId) {
        return definitions.ofType(SinkDefinition.class).stream()
                .filter(sink -> sink.inputs().contains(relationId) && sink.tableId() == null)
                .filter(sink ->
                        sink.header().uses().stream().noneMatch(id -> definitions.require(id) instanceof PlainView))
                .filter(sink -> new DefinitionText(
                                sink.header().sql(), sink.header().wording().dialect())
                        .isSinkOfAllColumns(sink.header().wording().catalogNames()))
                .toList();
    }
}
