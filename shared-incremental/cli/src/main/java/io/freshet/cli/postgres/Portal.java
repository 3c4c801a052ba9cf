package io.freshet.cli.postgres;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.BatchLimit;
import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Schema;
import io.freshet.runtime.Answer;
import io.freshet.runtime.Parameter;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A statement with its parameters' values, and how far its rows have been sent. */
final class Portal implements AutoCloseable {
    private final ResultMemory memory;
    private final Prepared statement;
    private final List<Parameter> parameters;
    private final Formats formats;
    private final Set<String> noticed = new HashSet<>();
    private @Nullable Answer answer;
    private @Nullable Delta batch;
    private int nextRow;
    private long heldBytes;
    private boolean closed;

    Portal(ResultMemory memory, Prepared statement, List<Parameter> parameters, Formats formats) {
        this.memory = memory;
        this.statement = statement;
        this.parameters = parameters;
        this.formats = formats;
    }

    Prepared statement() {
        return statement;
    }

    Formats formats() {
        return formats;
    }

    /** The characters that its statement and parameters hold. */
    long size() {
        long size = statement.size();
        for (Parameter parameter : parameters) {
            size += parameter.text() == null ? 1 : parameter.text().length();
        }
        return size;
    }

    /** Runs the statement unless it has run, and gives its columns. */
    Schema start(Interpreter interpreter) {
        if (answer == null) {
            // Once a statement has changed a table or moved a cursor, its rows must reach the client.
            if (!statement.isQuery() && statement.mayReturnRows()) {
                memory.checkRoom(0, 0);
            }
            Answer started = interpreter.execute(statement, parameters);
            answer = started;
            hold(started.heldBytes());
            formats.check(started.schema().size(), "columns");
            statement.checkUnchanged(started.schema());
        }
        return answer.schema();
    }

    /** Notes that it now holds this many bytes, if that is more than before. */
    private void hold(long bytes) {
        if (bytes > heldBytes) {
            if (statement.isQuery()) {
                memory.checkRoom(bytes - heldBytes, heldBytes);
            }
            memory.add(bytes - heldBytes);
            heldBytes = bytes;
        }
    }

    /** Sends the next rows, and then whether there may be more. {@code between} runs after each. */
    void send(long most, Replies replies, ZoneId zone, Runnable between) {
        Answer started = requireNonNull(answer);
        sendNotices(started, replies);
        long sent = 0;
        while (!closed && sent < most) {
            if (batch == null || nextRow == batch.size()) {
                batch = BatchLimit.within(memory.batchBytes(), started.rows()::next);
                nextRow = 0;
                if (batch == null) {
                    close();
                }
            } else {
                replies.row(started.schema(), batch, nextRow++, formats, zone);
                sent++;
            }
            between.run();
        }
        sendNotices(started, replies);
        if (!closed) {
            // The client may leave a streamed batch here for as long as it likes.
            hold(batch == null ? 0 : batch.retainedBytes());
            replies.send('s');
            return;
        }
        String tag = started.tag().equals(Answer.SELECT)
                ? Answer.SELECT + " " + sent
                : started.tag().replace("INSERT ", "INSERT 0 ");
        replies.send('C', out -> Replies.string(out, tag));
    }

    private void sendNotices(Answer started, Replies replies) {
        for (String notice : started.notices().get()) {
            if (noticed.add(notice)) {
                replies.notice(notice);
            }
        }
    }

    @Override
    public void close() {
        if (answer != null && !closed) {
            closed = true;
            batch = null;
            memory.add(-heldBytes);
            answer.rows().close();
        }
    }
}
