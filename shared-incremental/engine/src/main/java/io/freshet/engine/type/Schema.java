package io.freshet.engine.type;

import java.io.Serializable;
import java.util.List;

/** The columns of a relation, in order. */
public record Schema(List<Field> fields) implements Serializable {
    public Schema {
        fields = List.copyOf(fields);
    }

    public static Schema of(Field... fields) {
        return new Schema(List.of(fields));
    }

    public int size() {
        return fields.size();
    }

    public Field field(int index) {
        return fields.get(index);
    }

    public List<String> names() {
        return fields.stream().map(Field::name).toList();
    }

    public List<Type> types() {
        return fields.stream().map(Field::type).toList();
    }

    /** The position of the column of exactly this name, or -1. */
    public int indexOf(String name) {
        return names().indexOf(name);
    }

    public Schema select(List<Integer> columns) {
        return new Schema(columns.stream().map(fields::get).toList());
    }
}
