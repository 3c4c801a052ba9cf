package io.freshet.iceberg.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

class IcebergTypesTest {
    @Test
    void typesThatIcebergHasComeBackUnchanged() {
        List<Type> types = List.of(
                Type.BOOLEAN,
                Type.INTEGER,
                Type.BIGINT,
                Type.REAL,
                Type.DOUBLE,
                Type.decimal(12, 2),
                Type.VARCHAR,
                Type.VARBINARY,
                Type.DATE,
                Type.TIME,
                Type.TIMESTAMP,
                Type.TIMESTAMPTZ,
                Type.array(Type.struct(List.of(new Field("a", Type.map(Type.VARCHAR, Type.decimal(38, 0)))))));
        Schema schema = new Schema(
                types.stream().map(type -> new Field(type.kind().name(), type)).toList());
        assertThat(IcebergTypes.fromIceberg(IcebergTypes.toIceberg(schema, null)))
                .isEqualTo(schema);
    }

    @Test
    void aKeyBecomesIdentifierFieldsWhereIcebergAllowsIt() {
        Schema schema = Schema.of(new Field("score", Type.DOUBLE), new Field("id", Type.SMALLINT));
        assertThat(IcebergTypes.keyOf(IcebergTypes.toIceberg(schema, List.of(1))))
                .contains(List.of(1));
        assertThat(IcebergTypes.keyOf(IcebergTypes.toIceberg(schema, List.of(0, 1))))
                .isEmpty();
    }

    @Test
    void aTypeThatFreshetLacksIsRefusedByName() {
        var schema = new org.apache.iceberg.Schema(NestedField.optional(1, "doc", Types.VariantType.get()));
        assertThatThrownBy(() -> IcebergTypes.fromIceberg(schema)).hasMessageContainingAll("\"doc\"", "variant");
    }
}
