package api

import (
	"context"
	"fmt"
	"sync"

	"go.uber.org/zap"
)

// keepInstances restores saved instances at the start, expires idle ones meanwhile,
// and saves the rest at the end.
func (s *Server) keepInstances() {
	var expiring sync.WaitGroup
	s.services = append(s.services, service{
		start: func(ctx context.Context) error {
			if err := s.restoreInstances(ctx); err != nil {
				return fmt.Errorf("restoring instances: %w", err)
			}
			expiring.Go(func() { s.instances.ExpireIdle(s.stopping) })
			return nil
		},
		stop: func(ctx context.Context) error {
			s.stop()
			expiring.Wait()
			if err := s.saveInstances(ctx); err != nil {
				return fmt.Errorf("%d live instances could not be saved: %w", s.instances.Stats().Live, err)
			}
			return nil
		},
	})
}

func (s *Server) restoreInstances(ctx context.Context) error {
	rows, err := s.config.Store.TakeInstances(ctx, s.config.Name)
	if err != nil || len(rows) == 0 {
		return err
	}
	left, err := s.instances.Restore(ctx, rows)
	s.log.Info("restored instances", zap.Int64("count", s.instances.Stats().Live))
	if len(left) > 0 {
		s.log.Warn("some instances stay saved for a later start",
			zap.NamedError("because", err), zap.Error(s.config.Store.SaveInstances(ctx, s.config.Name, left)))
	}
	return nil
}

func (s *Server) saveInstances(ctx context.Context) error {
	rows, err := s.instances.Save()
	if err != nil || len(rows) == 0 {
		return err
	}
	if err := s.config.Store.SaveInstances(ctx, s.config.Name, rows); err != nil {
		return err
	}
	s.log.Info("saved instances", zap.Int64("count", s.instances.Stats().Live))
	return nil
}
