package io.freshet.runtime.maintain;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** How other threads hand work to the coordinator, and how it hands slow work to them. */
final class Mailbox {
    private final Executor background;
    private final Queue<Runnable> messages = new ConcurrentLinkedQueue<>();
    private final Semaphore signal = new Semaphore(0);

    Mailbox(Executor background) {
        this.background = background;
    }

    void post(Runnable message) {
        messages.add(message);
        wake();
    }

    void wake() {
        signal.release();
    }

    /** Runs work in the background, and then one of the two callbacks on the coordinator. */
    <T> void inBackground(Supplier<T> work, Consumer<T> onSuccess, Consumer<Throwable> onFailure) {
        background.execute(() -> {
            try {
                T result = work.get();
                post(() -> onSuccess.accept(result));
            } catch (Exception | LinkageError | VirtualMachineError e) {
                post(() -> onFailure.accept(e));
            } catch (Error e) {
                // This is a bug, for the thread to report. Whoever waits for the work must still hear of it.
                post(() -> onFailure.accept(e));
                throw e;
            }
        });
    }

    /** Runs the messages that have come. */
    void deliver() {
        signal.drainPermits();
        for (Runnable message = messages.poll(); message != null; message = messages.poll()) {
            message.run();
        }
    }

    void awaitSignal(long millis) throws InterruptedException {
        if (signal.tryAcquire(millis, TimeUnit.MILLISECONDS)) {
            signal.drainPermits();
        }
    }
}
