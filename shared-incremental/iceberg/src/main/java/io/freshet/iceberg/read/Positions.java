package io.freshet.iceberg.read;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntConsumer;
import org.roaringbitmap.RoaringBitmap;

/** An immutable set of row positions in one data file. A position is below 2^31. */
public final class Positions implements Serializable {
    public static final Positions NONE = new Positions(new RoaringBitmap());

    private static final long serialVersionUID = 1L;

    private final RoaringBitmap bitmap;

    private Positions(RoaringBitmap bitmap) {
        this.bitmap = bitmap;
    }

    /** The positions that this bitmap holds now. */
    public static Positions of(RoaringBitmap bitmap) {
        return new Positions(bitmap.clone());
    }

    public static Positions of(long... positions) {
        RoaringBitmap bitmap = new RoaringBitmap();
        for (long position : positions) {
            bitmap.add(Math.toIntExact(position));
        }
        return new Positions(bitmap);
    }

    /** The positions from {@code start} up to, and without, {@code end}. */
    public static Positions range(long start, long end) {
        return new Positions(RoaringBitmap.bitmapOfRange(start, end));
    }

    @JsonCreator
    static Positions decode(String text) {
        RoaringBitmap bitmap = new RoaringBitmap();
        try {
            bitmap.deserialize(ByteBuffer.wrap(Base64.getDecoder().decode(text)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Positions(bitmap);
    }

    /** Equal sets give equal text, however they were built. */
    @JsonValue
    String encode() {
        RoaringBitmap canonical = bitmap.clone();
        canonical.removeRunCompression();
        canonical.runOptimize();
        ByteBuffer bytes = ByteBuffer.allocate(canonical.serializedSizeInBytes());
        canonical.serialize(bytes);
        return Base64.getEncoder().encodeToString(bytes.array());
    }

    public boolean isEmpty() {
        return bitmap.isEmpty();
    }

    public long count() {
        return bitmap.getLongCardinality();
    }

    public boolean contains(long position) {
        return position <= Integer.MAX_VALUE && bitmap.contains((int) position);
    }

    public Positions union(Positions other) {
        return other.isEmpty() ? this : new Positions(RoaringBitmap.or(bitmap, other.bitmap));
    }

    public Positions minus(Positions other) {
        return other.isEmpty() ? this : new Positions(RoaringBitmap.andNot(bitmap, other.bitmap));
    }

    /** Hands over the positions in ascending order. */
    public void forEach(LongConsumer action) {
        bitmap.forEach((IntConsumer) action::accept);
    }

    /** A copy that the caller may change. */
    public RoaringBitmap toBitmap() {
        return bitmap.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Positions positions && bitmap.equals(positions.bitmap);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(count());
    }

    @Override
    public String toString() {
        return bitmap.toString();
    }
}
