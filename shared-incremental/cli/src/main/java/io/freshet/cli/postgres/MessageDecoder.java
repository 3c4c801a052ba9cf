package io.freshet.cli.postgres;

import io.freshet.sql.parser.ScriptStatement;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.nio.ByteBuffer;
import java.util.List;

/** Cuts a client's bytes into messages. It refuses one that is too long before it has buffered it. */
final class MessageDecoder extends ByteToMessageDecoder {
    private static final int MOST_BYTES_OF_STRANGER = 10_000;
    /** The longest statement, with room for the rest of its message. */
    private static final int MOST_BYTES = ScriptStatement.MAX_BYTES + 4096;

    private boolean typed;
    private int limit = MOST_BYTES_OF_STRANGER;
    private boolean broken;

    /** From now on each message starts with its type. */
    void started() {
        typed = true;
    }

    void authenticated() {
        limit = MOST_BYTES;
    }

    /** Whether more has arrived than the messages that were passed on. */
    boolean hasUnread() {
        return actualReadableBytes() > 0;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        int header = typed ? 1 : 0;
        if (broken) {
            in.skipBytes(in.readableBytes());
        }
        if (in.readableBytes() < header + Integer.BYTES) {
            return;
        }
        int length = in.getInt(in.readerIndex() + header);
        if (length < Integer.BYTES || length > limit) {
            broken = true;
            in.skipBytes(in.readableBytes());
            out.add(
                    length > limit && limit == MOST_BYTES
                            ? new Refusal(
                                    Refusal.LIMIT,
                                    "the message exceeds the limit of " + (ScriptStatement.MAX_BYTES >> 20) + " MiB")
                            : new Refusal(Refusal.PROTOCOL, "this is not a message of PostgreSQL's protocol"));
        } else if (in.readableBytes() >= header + length) {
            char type = typed ? (char) in.readUnsignedByte() : Message.STARTUP;
            byte[] body = new byte[length - Integer.BYTES];
            in.skipBytes(Integer.BYTES).readBytes(body);
            out.add(new Message(type, ByteBuffer.wrap(body)));
        }
    }
}
