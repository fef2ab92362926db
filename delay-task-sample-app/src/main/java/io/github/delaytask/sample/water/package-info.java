/** Water reminders: a recurring task for each user, and a one-off that each drink pushes back. */
@NullMarked
package io.github.delaytask.sample.water;

import org.jspecify.annotations.NullMarked;
