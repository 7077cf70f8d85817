package trial

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Plan is the result of a trial.
type Plan struct {
	// JSON is as show -json prints it. In a later plan, resource_drift is what the first one's refresh found, and
	// whatever is not a change may be the first one's too.
	JSON []byte
	// Unsure holds, in order, the addresses of the instances that the user's own plan may plan otherwise, because a
	// path or a file of the stand-in reaches them. The plan proves nothing about these.
	Unsure []string

	file []byte
}

// Plan plans the code with only the changed files different. Their paths are absolute, without links, and nil
// contents mean that the file is absent. Terraform files that this root does not use are passed over.
//
// The first plan reads the live objects. The others wait for it, start from what it read, and can run together.
func (r *Root) Plan(ctx context.Context, changed map[string][]byte) (Plan, error) {
	ctx, done, err := r.begin(ctx)
	if err != nil {
		return Plan{}, err
	}
	defer done()
	plan, again, err := r.planOnce(ctx, changed)
	if err == nil && again {
		plan, _, err = r.planOnce(ctx, changed)
	}
	plan.file = nil
	return plan, err
}

func (r *Root) planOnce(ctx context.Context, changed map[string][]byte) (plan Plan, again bool, err error) {
	r.firstPlan.Lock()
	if r.refreshed == nil {
		defer r.firstPlan.Unlock()
		if plan, again, err = r.plan(ctx, request{changed: changed, isFirst: true}); err == nil {
			r.refreshed = r.refreshedBy(plan)
		}
		return plan, again, err
	}
	r.firstPlan.Unlock()
	if r.refreshed.state == nil || editsProvider(changed) {
		return r.plan(ctx, request{changed: changed})
	}
	if r.expected.hasStarted(changed) {
		plan, err = r.expected.made()
		plan.JSON = withDrift(plan.JSON, r.refreshed.drift)
	} else {
		plan, again, err = r.plan(ctx, request{changed: changed, from: r.refreshed})
	}
	if err == nil && r.refreshed.upstream.differsIn(plan.JSON) {
		return r.plan(ctx, request{changed: changed})
	}
	return plan, again, err
}

// Applicable is a plan that the user can apply in their own directory. Its Unsure also names outputs, as output.NAME.
type Applicable struct{ Plan }

// PlanToApply reads the live objects anew, and plans the changed files for some addresses against the real state.
func (r *Root) PlanToApply(ctx context.Context, changed map[string][]byte, targets []string) (Applicable, error) {
	ctx, done, err := r.begin(ctx)
	if err != nil {
		return Applicable{}, err
	}
	defer done()
	wanted := request{changed: changed, targets: targets, toApply: true}
	plan, again, err := r.plan(ctx, wanted)
	if err == nil && again {
		plan, _, err = r.plan(ctx, wanted)
	}
	return Applicable{plan}, err
}

// request says what one run of plan is to do.
type request struct {
	changed map[string][]byte
	// from is the state to start from, or nil to read the live objects.
	from             *refreshed
	targets          []string
	toApply, isFirst bool
}

// plan runs in a stand-in that lasts no longer. Again is set if an archive was kept from a place that the next
// stand-in will own, so that another plan comes closer to the user's.
func (r *Root) plan(ctx context.Context, wanted request) (plan Plan, again bool, err error) {
	dir, err := os.MkdirTemp(r.private.path, "plan-")
	if err != nil {
		return plan, false, err
	}
	defer func() {
		if failed := os.RemoveAll(dir); failed != nil {
			err = errors.Join(err, failed)
		}
	}()
	s, file := newStandIn(filepath.Join(dir, "tree")), filepath.Join(dir, "plan")
	if err := r.stage(ctx, s, wanted.changed); err != nil {
		return plan, false, err
	}
	args := append([]string{"plan"}, r.args...)
	args = append(args, "-lock=false", "-input=false", "-no-color", "-out="+file)
	for _, target := range wanted.targets {
		args = append(args, "-target="+target)
	}
	switch {
	case wanted.from != nil:
		args = append(args, "-refresh=false", "-state="+filepath.Join(dir, "state"))
		if err = r.useState(s, filepath.Join(dir, "state"), wanted.from.state); err == nil && !wanted.from.keepsLock {
			err = r.skipChecksums(s)
		}
	case wanted.toApply: // The plan holds the backend's settings, and the apply must lock.
		err = s.put(r.recordPath(), r.backend)
	default:
		err = s.put(r.recordPath(), r.backend.unlocked())
	}
	if err != nil {
		return plan, false, err
	}
	if _, err := r.run(ctx, s, nil, args...); err != nil {
		return plan, false, err
	}
	if plan.file, err = os.ReadFile(file); err != nil {
		return plan, false, err
	}
	if wanted.isFirst {
		r.startExpected(plan.file)
	}
	if wanted.from != nil {
		plan.JSON = wanted.from.repeatable.repeatedIn(plan.file)
	}
	if plan.JSON == nil {
		if err := r.skipChecksums(s); err != nil {
			return plan, false, err
		}
		if plan.JSON, err = r.ask(ctx, s, nil, "show", "-json", file); err != nil {
			return plan, false, err
		}
	}
	if wanted.from != nil {
		plan.JSON = withDrift(plan.JSON, wanted.from.drift)
	}
	plan.Unsure, again = r.findUnsure(s, plan.JSON, wanted.toApply)
	return plan, again, nil
}
