package io.freshet.engine.row;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class OpenRowCodecTest {
    @Test
    void aRowKeepsItsBytesWhenColumnsAreAppended() {
        List<Type> before = List.of(Type.BIGINT, Type.VARCHAR);
        List<Type> after = List.of(Type.BIGINT, Type.VARCHAR, Type.DOUBLE, Type.array(Type.INTEGER));
        List<List<Object>> rows = List.of(
                Arrays.asList(256L, "a\0", null, null),
                Arrays.asList(null, null, null, null),
                Arrays.asList(1L << 40, null, null, null),
                Arrays.asList(null, "", null, null));
        List<Column> wide = JavaValues.inserts(after, rows).columns();

        BytesColumn stored = new OpenRowCodec(before).encode(wide.subList(0, 2), rows.size());
        BytesColumn again = new OpenRowCodec(after).encode(wide, rows.size());
        List<Column> decoded = new OpenRowCodec(after).decode(stored);

        for (int row = 0; row < rows.size(); row++) {
            assertThat(stored.sameBytes(row, again, row)).isTrue();
            assertThat(JavaValues.row(after, decoded, row)).isEqualTo(rows.get(row));
        }
    }
}
