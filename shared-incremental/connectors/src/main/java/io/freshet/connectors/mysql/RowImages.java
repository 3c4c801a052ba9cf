package io.freshet.connectors.mysql;

import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.TableMapEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decodes the rows that follow one table map, into the values that {@link Cells} describes. */
final class RowImages extends AbstractRowsEventDataDeserializer<RowImages.Rows> {
    private static final int YEAR_ZERO = 1900;
    private static final int MARIADB_COMPRESSED_BLOB = 140;
    private static final int MARIADB_COMPRESSED_VARCHAR = 141;

    private final Layout layout;

    /** The rows of one event. In an update each old row comes before its new one. */
    record Rows(List<@Nullable Object[]> images) implements EventData {}

    private RowImages(Layout layout, TableMapEventData map) {
        super(Map.of(0L, map));
        this.layout = layout;
    }

    /**
     * A decoder for a table map event's body, whose column types begin at an offset.
     *
     * @throws UntraceableException if the table is not as the layout says
     */
    static RowImages of(Layout layout, byte[] body, int typesOffset) throws IOException {
        ByteArrayInputStream in = new ByteArrayInputStream(body);
        in.read(typesOffset);
        byte[] types = in.read(in.readPackedInteger());
        if (types.length != layout.columns().size()) {
            throw new UntraceableException("the log gives it %d columns instead of %d"
                    .formatted(types.length, layout.columns().size()));
        }
        for (int index = 0; index < types.length; index++) {
            MysqlColumn column = layout.columns().get(index);
            int code = types[index] & 0xff;
            if (!column.storage().isLoggedAs(code)) {
                boolean compressed = code == MARIADB_COMPRESSED_BLOB || code == MARIADB_COMPRESSED_VARCHAR;
                throw new UntraceableException("its column \"%s\" is %s"
                        .formatted(column.name(), compressed ? "COMPRESSED" : "not logged as " + column.spelling()));
            }
        }
        // The optional metadata that follows is not needed.
        in.read(in.readPackedInteger() + (types.length + 7) / 8);
        byte[] required = Arrays.copyOf(body, body.length - in.available());
        return new RowImages(
                layout, new TableMapEventDataDeserializer().deserialize(new ByteArrayInputStream(required)));
    }

    /** Reads a rows event from its number of columns on. */
    Rows read(ByteArrayInputStream in, boolean update) throws IOException {
        int width = in.readPackedInteger();
        for (int image = update ? 0 : 1; image < 2; image++) {
            if (in.readBitSet(width, true).cardinality() != width) {
                throw new UntraceableException(
                        "a change to it was logged with only some columns; set binlog_row_image = FULL");
            }
        }
        return deserialize(in);
    }

    @Override
    public Rows deserialize(ByteArrayInputStream in) throws IOException {
        BitSet all = new BitSet();
        all.set(0, layout.columns().size());
        List<@Nullable Object[]> images = new ArrayList<>();
        while (in.available() > 0) {
            Serializable[] image = deserializeRow(0, all, in);
            for (int index = 0; index < image.length; index++) {
                MysqlColumn column = layout.columns().get(index);
                if (image[index] instanceof Number number
                        && (column.storage() == Storage.INTEGER || column.storage() == Storage.ENUM)) {
                    image[index] = column.storage() == Storage.ENUM
                            ? (Serializable) number.longValue()
                            : integer(column, number.longValue());
                }
            }
            images.add(image);
        }
        return new Rows(images);
    }

    private static String integer(MysqlColumn column, long signed) {
        return column.unsigned()
                ? Long.toUnsignedString(signed & -1L >>> (Long.SIZE - 8 * column.size()))
                : Long.toString(signed);
    }

    @Override
    protected Serializable deserializeCell(ColumnType type, int meta, int length, ByteArrayInputStream in)
            throws IOException {
        return switch (type) {
            case BIT -> Temporals.readBigEndian(in, (meta >> 8) + ((meta & 0xff) + 7) / 8);
            case NEWDECIMAL ->
                ((BigDecimal) deserializeNewDecimal(meta, in))
                        .setScale(meta >> 8, RoundingMode.UNNECESSARY)
                        .toPlainString();
            case YEAR -> {
                int year = in.read();
                yield Integer.toString(year == 0 ? 0 : YEAR_ZERO + year);
            }
            case DATE -> Temporals.readDate(in);
            case TIME_V2 -> Temporals.readTime(in, meta);
            case DATETIME_V2 -> Temporals.readDatetime(in, meta);
            case TIMESTAMP_V2 -> Temporals.readTimestamp(in, meta);
            case STRING -> in.read(in.readInteger(length < 256 ? 1 : 2));
            case VARCHAR -> in.read(in.readInteger(meta < 256 ? 1 : 2));
            case JSON -> JsonText.of(deserializeJson(meta, in));
            default -> super.deserializeCell(type, meta, length, in);
        };
    }
}
