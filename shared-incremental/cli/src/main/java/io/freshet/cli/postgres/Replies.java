package io.freshet.cli.postgres;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.time.Duration;
import java.time.ZoneId;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Collects the messages for one client until they are flushed. One thread at a time uses it. */
final class Replies {
    private static final int BATCH_BYTES = 64 << 10;

    private final Channel channel;
    private @Nullable ByteBuf pending;

    Replies(Channel channel) {
        this.channel = channel;
    }

    void send(char type) {
        send(type, body -> {});
    }

    void send(char type, Consumer<ByteBuf> body) {
        if (pending == null) {
            pending = channel.alloc().buffer();
        }
        ByteBuf out = pending;
        int start = out.writerIndex();
        try {
            body.accept(out.writeByte(type).writeInt(0));
        } catch (RuntimeException e) {
            out.writerIndex(start);
            throw e;
        }
        out.setInt(start + 1, out.writerIndex() - start - 1);
    }

    static ByteBuf string(ByteBuf out, String text) {
        ByteBufUtil.writeUtf8(out, text.replace('\0', ' '));
        return out.writeByte(0);
    }

    void authentication(int code, String data) {
        send('R', out -> ByteBufUtil.writeUtf8(out.writeInt(code), data));
    }

    void notice(String message) {
        report('N', "NOTICE", new Refusal("00000", message));
    }

    void error(Refusal refusal) {
        report('E', "ERROR", refusal);
    }

    /** Says why the connection ends, and ends it. */
    void fatal(Refusal refusal) {
        report('E', "FATAL", refusal);
        flush();
        Future<?> unused = channel.close();
    }

    private void report(char type, String severity, Refusal refusal) {
        send(type, out -> {
            string(out.writeByte('S'), severity);
            string(out.writeByte('V'), severity);
            string(out.writeByte('C'), refusal.state());
            string(out.writeByte('M'), requireNonNull(refusal.getMessage()));
            if (refusal.position() > 0) {
                string(out.writeByte('P'), Integer.toString(refusal.position()));
            }
            out.writeByte(0);
        });
    }

    /** Describes rows, or says that there are none. */
    void columns(Schema schema, Formats formats) {
        if (schema.size() == 0) {
            send('n');
            return;
        }
        send('T', out -> {
            out.writeShort(schema.size());
            for (int column = 0; column < schema.size(); column++) {
                Type type = schema.field(column).type();
                string(out, schema.field(column).name())
                        .writeInt(0)
                        .writeShort(0)
                        .writeInt(PgType.oidOf(type))
                        .writeShort(PgType.lengthOf(type))
                        .writeInt(PgType.modifierOf(type))
                        .writeShort(formats.isBinary(column) ? 1 : 0);
            }
        });
    }

    void row(Schema schema, Delta rows, int row, Formats formats, ZoneId zone) {
        send('D', out -> {
            out.writeShort(schema.size());
            for (int column = 0; column < schema.size(); column++) {
                BinaryValues.writeField(
                        schema.field(column).type(), rows.column(column), row, formats.isBinary(column), zone, out);
            }
        });
    }

    /** Flushes if much is pending, and then waits until the client has taken enough. Not for the event loop's thread. */
    void pace(Duration patience) {
        if (pending != null && pending.readableBytes() >= BATCH_BYTES) {
            flushAndWait(patience);
        }
    }

    void flushAndWait(Duration patience) {
        ChannelFuture written = write();
        if (written != null && !channel.isWritable() && !written.awaitUninterruptibly(patience.toMillis())) {
            Future<?> unused = channel.close();
        }
    }

    void flush() {
        Future<?> unused = write();
    }

    private @Nullable ChannelFuture write() {
        ByteBuf out = pending;
        pending = null;
        return out == null ? null : channel.writeAndFlush(out);
    }
}
