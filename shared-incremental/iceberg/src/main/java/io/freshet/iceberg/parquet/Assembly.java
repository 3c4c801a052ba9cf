package io.freshet.iceberg.parquet;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.schema.BoundColumn;
import io.freshet.iceberg.schema.IcebergTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/** Matches wanted columns with a file's fields by id, and builds them from the values and levels of its leaves. */
final class Assembly {
    private final Map<Integer, ?> partition;
    private final List<Leaf> leaves = new ArrayList<>();
    private final List<Column> stored = new ArrayList<>();
    private final List<Node> roots = new ArrayList<>();

    /** Builds a column of known size from the leaves' current batch. */
    private interface Node {
        Column build(int size);
    }

    /**
     * A place in the file's schema.
     *
     * @param slotDefinition the definition level at which the nearest list above has an element
     */
    private record Place(List<String> path, int repetition, int definition, int slotDefinition) {
        Place enter(org.apache.parquet.schema.Type field) {
            List<String> longer = ImmutableList.<String>builder()
                    .addAll(path)
                    .add(field.getName())
                    .build();
            return switch (field.getRepetition()) {
                case REQUIRED -> new Place(longer, repetition, definition, slotDefinition);
                case OPTIONAL -> new Place(longer, repetition, definition + 1, slotDefinition);
                case REPEATED -> new Place(longer, repetition + 1, definition + 1, definition + 1);
            };
        }

        boolean beginsValue(Leaf leaf, int entry) {
            return leaf.repetition(entry) <= repetition && leaf.definition(entry) >= slotDefinition;
        }
    }

    Assembly(GroupType file, List<BoundColumn> columns, Map<Integer, ?> partition) {
        this.partition = partition;
        for (BoundColumn column : columns) {
            roots.add(member(file, new Place(List.of(), 0, 0, 0), column.type(), column.field()));
        }
    }

    List<Leaf> leaves() {
        return leaves;
    }

    /** The columns for these rows of the leaves' row group. */
    List<Column> read(int[] rows, int count) throws IOException {
        stored.clear();
        for (Leaf leaf : leaves) {
            stored.add(leaf.read(rows, count));
        }
        return roots.stream().map(root -> root.build(count)).toList();
    }

    private Node member(GroupType group, Place place, Type type, NestedField field) {
        for (org.apache.parquet.schema.Type child : group.getFields()) {
            if (child.getId() != null && child.getId().intValue() == field.fieldId()) {
                if (child.isRepetition(Repetition.REPEATED)) {
                    throw Conversions.mismatch(child, type, field.name());
                }
                return node(child, place.enter(child), type, field);
            }
        }
        Column value = Constants.of(
                type, partition.containsKey(field.fieldId()) ? partition.get(field.fieldId()) : field.initialDefault());
        return size -> value.take(new int[size], size);
    }

    private Node node(org.apache.parquet.schema.Type source, Place place, Type type, NestedField field) {
        if (source.isPrimitive()) {
            UnaryOperator<Column> conversion = Conversions.of(source.asPrimitiveType(), type, field.name());
            int index = leaves.size();
            addFirstLeaf(source, place);
            return size -> conversion.apply(stored.get(index));
        }
        GroupType group = source.asGroupType();
        return switch (type.kind()) {
            case STRUCT ->
                struct(group, place, type, field.type().asNestedType().fields());
            case INTERVAL -> {
                Node struct = node(group, place, IcebergTypes.INTERVAL_STRUCT, field);
                yield size -> Conversions.intervals((StructColumn) struct.build(size));
            }
            case ARRAY, MAP -> array(group, place, type, field);
            default -> throw Conversions.mismatch(source, type, field.name());
        };
    }

    private Node struct(GroupType group, Place place, Type type, List<NestedField> fields) {
        int firstLeaf = leaves.size();
        Map<String, NestedField> byName = Maps.uniqueIndex(fields, NestedField::name);
        List<Node> members = new ArrayList<>();
        BitSet constants = new BitSet();
        for (Field member : type.fields()) {
            int before = leaves.size();
            members.add(member(group, place, member.type(), requireNonNull(byName.get(member.name()))));
            constants.set(members.size() - 1, leaves.size() == before);
        }
        if (leaves.size() == firstLeaf) {
            addFirstLeaf(group, place);
        }
        Leaf leaf = leaves.get(firstLeaf);
        return size -> {
            boolean[] nulls = nulls(leaf, place, size);
            List<Column> columns = new ArrayList<>();
            for (Node member : members) {
                Column column = member.build(size);
                columns.add(nulls != null && constants.get(columns.size()) ? masked(column, nulls) : column);
            }
            return new StructColumn(size, nulls, columns);
        };
    }

    private Node array(GroupType group, Place place, Type type, NestedField field) {
        if (group.getFieldCount() != 1 || !group.getType(0).isRepetition(Repetition.REPEATED)) {
            throw Conversions.mismatch(group, type, field.name());
        }
        org.apache.parquet.schema.Type repeated = group.getType(0);
        Place inner = place.enter(repeated);
        int firstLeaf = leaves.size();
        List<NestedField> children = field.type().asNestedType().fields();
        Node elements;
        if (type.kind() == Kind.MAP) {
            GroupType entry = repeated.asGroupType();
            List<Node> parts = IntStream.range(0, 2)
                    .mapToObj(part -> node(
                            entry.getType(part),
                            inner.enter(entry.getType(part)),
                            type.element().fieldTypes().get(part),
                            children.get(part)))
                    .toList();
            elements = size -> new StructColumn(size, null, Lists.transform(parts, part -> part.build(size)));
        } else {
            // Older writers repeat the element itself, with no group around it.
            org.apache.parquet.schema.Type element = ParquetSchemaUtil.determineListElementType(group);
            Place elementPlace = element.isRepetition(Repetition.REPEATED) ? inner : inner.enter(element);
            elements = node(element, elementPlace, type.element(), children.get(0));
        }
        Leaf leaf = leaves.get(firstLeaf);
        return size -> {
            int[] offsets = new int[size + 1];
            int row = 0;
            int count = 0;
            for (int entry = 0; entry < leaf.entries(); entry++) {
                row += place.beginsValue(leaf, entry) ? 1 : 0;
                count += inner.beginsValue(leaf, entry) ? 1 : 0;
                offsets[row] = count;
            }
            return new ArrayColumn(size, nulls(leaf, place, size), offsets, elements.build(count));
        };
    }

    private void addFirstLeaf(org.apache.parquet.schema.Type source, Place place) {
        if (source.isPrimitive()) {
            ColumnDescriptor descriptor = new ColumnDescriptor(
                    place.path().toArray(String[]::new),
                    source.asPrimitiveType(),
                    place.repetition(),
                    place.definition());
            leaves.add(new Leaf(descriptor, place.slotDefinition()));
        } else {
            org.apache.parquet.schema.Type child = source.asGroupType().getType(0);
            addFirstLeaf(child, place.enter(child));
        }
    }

    private static boolean @Nullable [] nulls(Leaf leaf, Place place, int size) {
        boolean[] nulls = null;
        int row = 0;
        for (int entry = 0; entry < leaf.entries(); entry++) {
            if (place.beginsValue(leaf, entry)) {
                if (leaf.definition(entry) < place.definition()) {
                    nulls = nulls == null ? new boolean[size] : nulls;
                    nulls[row] = true;
                }
                row++;
            }
        }
        return nulls;
    }

    private static Column masked(Column column, boolean[] nulls) {
        int[] rows = new int[column.size()];
        Arrays.setAll(rows, row -> nulls[row] ? -1 : row);
        return column.take(rows, rows.length);
    }
}
