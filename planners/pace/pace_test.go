package pace_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/beliefgym/beliefgym/planners/pace"
)

func Example() {
	shared := pace.WithCores(context.Background(), 2)
	ctx, leave := pace.Join(shared, 1)
	defer leave()
	sum := 0
	for i := 0; i < 1000 && pace.Err(ctx) == nil; i++ {
		sum += i
	}
	fmt.Println(sum)
	// Output: 499500
}

func TestComputationsShareTheCoresEvenlyAndStopOnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		shared, cancel := context.WithTimeout(pace.WithCores(t.Context(), 2), 1010*time.Millisecond)
		defer cancel()
		var group sync.WaitGroup
		for range 5 {
			group.Go(func() {
				ctx, leave := pace.Join(shared, 1)
				defer leave()
				worked := 0
				for ; pace.Err(ctx) == nil; worked++ {
					time.Sleep(time.Millisecond)
				}
				if worked < 370 || worked > 450 || time.Since(start) > 1011*time.Millisecond {
					t.Errorf("one of five on two cores worked for %d ms, and stopped after %v", worked, time.Since(start))
				}
			})
		}
		group.Wait()
	})
}

func TestANewcomerGoesFirstAndHandsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, shared := time.Now(), pace.WithCores(t.Context(), 2)
		long, leaveLong := pace.Join(shared, 2)
		defer leaveLong()
		short, leaveShort := pace.Join(shared, 2)
		if pace.Err(short) != nil || time.Since(start) > 0 {
			t.Error("the newcomer waited")
		}
		time.AfterFunc(time.Millisecond, leaveShort)
		if pace.Err(long) != nil || time.Since(start) != time.Millisecond {
			t.Errorf("the long computation went on after %v", time.Since(start))
		}
	})
}
